#pragma once

#include <array>
#include <chrono>
#include <mutex>

#include <zmq.hpp>

#include "schema/messages.hpp"

namespace loom {

/// Lets any thread end another thread's wait on a ZeroMQ socket.
class Waker {
 public:
  explicit Waker(zmq::context_t& context)
      : in_(context, zmq::socket_type::pair), out_(context, zmq::socket_type::pair) {
    const std::string address = std::format("inproc://{}", random_id());
    out_.set(zmq::sockopt::linger, 0);
    in_.bind(address);
    out_.connect(address);
  }

  /// Never waits for the other thread.
  void wake() {
    const std::scoped_lock lock(mutex_);
    while (zmq_send(out_.handle(), nullptr, 0, ZMQ_DONTWAIT) < 0 && zmq_errno() == EINTR) {
    }
  }

  /// Returns on `events` of the socket, a wake, a signal or the timeout. A negative timeout is none.
  void wait(zmq::socket_t& socket, short events, std::chrono::milliseconds timeout) {
    std::array<zmq::pollitem_t, 2> items{{{socket.handle(), 0, events, 0}, {in_.handle(), 0, ZMQ_POLLIN, 0}}};
    zmq_poll(items.data(), items.size(), static_cast<long>(timeout.count()));
    while (zmq_recv(in_.handle(), nullptr, 0, ZMQ_DONTWAIT) >= 0) {
    }
  }

 private:
  zmq::socket_t in_;
  zmq::socket_t out_;
  std::mutex mutex_;
};

}  // namespace loom
