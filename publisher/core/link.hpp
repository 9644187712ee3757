#pragma once

#include <condition_variable>
#include <thread>

#include "pixelloom/pixelloom.h"
#include "publisher/core/mailbox.hpp"
#include "schema/endpoint.hpp"
#include "schema/waker.hpp"

namespace loom {

/// One run's connection to a renderer, and the thread that serves it. See docs/protocol.md.
class Link {
 public:
  Link(Endpoint endpoint, std::string name);
  ~Link();
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  /// For one writer at a time: fill the draft, then post it.
  Snapshot& draft() { return mailbox_.draft(); }
  void post();

  /// Says goodbye, and waits until the renderer has the last snapshot or cannot get it.
  loom_outcome flush();

  [[nodiscard]] bool connected() const;
  [[nodiscard]] std::string error() const;
  void set_error(std::string reason);

 private:
  void run(const std::stop_token& stop);
  void receive();
  void accept(const Credit& credit);
  void send_snapshot();
  bool send_hello();
  Sender sender(std::uint64_t sequence);

  const Endpoint endpoint_;
  const std::string name_;
  const std::uint64_t run_ = random_id();
  const Clock::time_point started_ = Clock::now();

  Mailbox<Snapshot> mailbox_;
  std::atomic<std::uint64_t> posted_ = 0;
  /// Set while the thread holds a credit and has nothing to send. Only then does a post wake it.
  std::atomic<bool> starved_ = false;
  std::atomic<bool> closing_ = false;

  // The thread's own.
  zmq::context_t context_;
  zmq::socket_t socket_;
  Waker waker_;
  std::uint64_t serial_ = 0;
  std::uint64_t snapshot_serial_ = 0;
  std::uint64_t goodbye_serial_ = 0;
  std::uint64_t sent_ = 0;
  Credit credit_;

  // Written by the thread under the mutex, which it never holds over a socket call.
  mutable std::mutex mutex_;
  std::condition_variable answered_;
  Clock::time_point heard_;
  Clock::time_point progressed_;
  /// The sequence that the renderer held when it last acknowledged the goodbye.
  std::uint64_t delivered_ = 0;
  std::uint64_t refused_ = 0;
  std::string error_;

  std::jthread thread_;
};

}  // namespace loom
