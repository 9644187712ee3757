#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <thread>

#include "pixelloom/pixelloom.h"
#include "publisher/core/outbox.hpp"
#include "schema/cpu_meter.hpp"
#include "schema/endpoint.hpp"
#include "schema/waker.hpp"

namespace loom {

/// A run's socket to one renderer, and the thread that serves it. See docs/protocol.md.
class Connection {
 public:
  /// What the connections of a run share.
  struct Run {
    std::string name;
    /// Called from their threads.
    std::function<void(std::string)> report;
    std::uint64_t id = random_id();
    Clock::time_point started = Clock::now();
    Outbox outbox = {};
    zmq::context_t context = {};
  };

  Connection(Run& run, Endpoint endpoint);
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  /// Says that the outbox has something new.
  void notify() {
    if (starved_ && starved_.exchange(false)) waker_.wake();
  }

  void say_goodbye();
  /// After the goodbye: waits until the renderer has `goal` or cannot get it.
  loom_outcome wait_for(const Holding& goal);
  [[nodiscard]] bool connected() const;

 private:
  struct Unanswered {
    std::uint64_t serial;
    Holding brings;
  };

  void serve(const std::stop_token& stop);
  void receive();
  void accept(const Credit& credit);
  void accept(const Refusal& refusal);
  void start_afresh();
  /// Returns false if it must go on once the last snapshot has left.
  bool send_burst();
  void send_notes();
  bool send_part(zmq::message_t bytes, const Holding& brings);
  bool send_hello();
  bool send(zmq::message_t bytes);
  [[nodiscard]] Sender next_sender() const;

  Run& run_;
  const Endpoint endpoint_;
  /// Set while the thread holds a credit and has nothing to send. Only then does news wake it.
  std::atomic<bool> starved_ = false;
  std::atomic<bool> closing_ = false;

  // The thread's own.
  zmq::socket_t socket_;
  zmq::monitor_t disconnections_;
  Waker waker_;
  Clock::time_point next_hello_;
  CpuMeter cpu_;
  Clock::time_point metered_ = Clock::now();
  float load_ = 0;
  /// Serials: the last sent, the last answered, the least that a credit must echo, and the goodbye's.
  std::uint64_t serial_ = 0;
  std::uint64_t answered_ = 0;
  std::uint64_t awaited_ = 0;
  std::uint64_t goodbye_ = 0;
  /// A refusal names no message, but answers come in order. Hellos are left out.
  std::deque<Unanswered> unanswered_;
  bool open_ = false;
  bool mid_burst_ = false;
  /// What the renderer last said that it holds.
  Holding reported_;
  /// The same as of the last burst's start, with what has been sent since.
  Holding expected_;
  /// Lives until ZeroMQ has written it. One at a time keeps a burst from costing three copies of the weights.
  std::weak_ptr<zmq::message_t> leaving_;
  /// After a large array the next waits as long as that one took, which leaves half the time to the weights.
  std::optional<Clock::time_point> large_array_sent_;
  Clock::time_point next_large_array_;

  // Written by the thread under the mutex, which it never holds over a socket call.
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Clock::time_point heard_;
  Clock::time_point progressed_;
  /// What the renderer held when it last acknowledged the goodbye.
  Holding delivered_;
  Holding refused_;
  bool refuses_hellos_ = false;

  std::jthread thread_;
};

}  // namespace loom
