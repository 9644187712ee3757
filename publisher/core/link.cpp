#include "publisher/core/link.hpp"

#include "schema/limits.hpp"

namespace loom {
namespace {

using namespace std::chrono_literals;

constexpr auto hello_interval = 200ms;
constexpr auto patience = 2s;
constexpr int reconnect_milliseconds = 50;

}  // namespace

Link::Link(Endpoint endpoint, std::string name)
    : endpoint_(std::move(endpoint)),
      name_(std::move(name)),
      socket_(context_, zmq::socket_type::dealer),
      waker_(context_) {
  socket_.set(zmq::sockopt::linger, 0);
  // Nothing queues for a renderer that is not there, and little for one that is frozen.
  socket_.set(zmq::sockopt::immediate, true);
  socket_.set(zmq::sockopt::sndhwm, 4);
  socket_.set(zmq::sockopt::reconnect_ivl, reconnect_milliseconds);
  socket_.connect(endpoint_.address());
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

Link::~Link() {
  thread_.request_stop();
  waker_.wake();
}

void Link::post() {
  const std::uint64_t sequence = posted_ + 1;
  mailbox_.draft().sequence = sequence;
  mailbox_.draft().published = Clock::now();
  mailbox_.post();
  posted_ = sequence;
  if (starved_.exchange(false)) waker_.wake();
}

loom_outcome Link::flush() {
  const std::uint64_t last = posted_;
  closing_ = true;
  waker_.wake();
  std::unique_lock lock(mutex_);
  progressed_ = Clock::now();
  while (delivered_ < last) {
    if (refused_ >= last) return LOOM_REFUSED;
    if (Clock::now() - progressed_ > patience) return LOOM_TIMED_OUT;
    if (!endpoint_.has_listener()) return LOOM_NO_RENDERER;
    answered_.wait_for(lock, 50ms);
  }
  return LOOM_DELIVERED;
}

bool Link::connected() const {
  const std::scoped_lock lock(mutex_);
  return heard_ != Clock::time_point{} && Clock::now() - heard_ < 1s;
}

std::string Link::error() const {
  const std::scoped_lock lock(mutex_);
  return error_;
}

void Link::set_error(std::string reason) {
  const std::scoped_lock lock(mutex_);
  error_ = std::move(reason);
}

void Link::run(const std::stop_token& stop) {
  Clock::time_point next_hello;
  while (!stop.stop_requested()) {
    bool blocked = false;
    try {
      receive();
      if (credit_.open) send_snapshot();
      if (Clock::now() >= next_hello || (closing_ && goodbye_serial_ == 0)) {
        blocked = !send_hello();
        if (!blocked) next_hello = Clock::now() + hello_interval;
      }
    } catch (const std::exception& error) {
      const auto* from_zmq = dynamic_cast<const zmq::error_t*>(&error);
      if (from_zmq == nullptr || from_zmq->num() != EINTR) set_error(error.what());
    }
    // The socket becomes writable the moment that a renderer appears or thaws.
    const auto until_hello = std::chrono::ceil<std::chrono::milliseconds>(
        std::max<Clock::duration>(next_hello - Clock::now(), 1ms));
    waker_.wait(socket_, blocked ? ZMQ_POLLIN | ZMQ_POLLOUT : ZMQ_POLLIN, blocked ? -1ms : until_hello);
  }
}

void Link::receive() {
  for (zmq::message_t bytes; socket_.recv(bytes, zmq::recv_flags::dontwait);) {
    const Message message = decode(bytes, limits::mebi);
    const std::scoped_lock lock(mutex_);
    if (const auto* credit = std::get_if<Credit>(&message)) accept(*credit);
    if (const auto* refusal = std::get_if<Refusal>(&message)) {
      // A renderer that has given no credit is refusing our hellos, and so everything.
      refused_ = credit_.renderer == 0 ? posted_.load() : sent_;
      error_ = "the renderer refused a message: " + one_line(refusal->reason);
    }
    answered_.notify_all();
  }
}

void Link::accept(const Credit& credit) {
  heard_ = Clock::now();
  // A credit from before the last snapshot arrived must not release a second one.
  if (credit.serial < snapshot_serial_) return;
  if (credit.renderer != credit_.renderer) refused_ = 0;
  if (credit.renderer != credit_.renderer || credit.sequence != credit_.sequence) progressed_ = heard_;
  if (goodbye_serial_ != 0 && credit.serial >= goodbye_serial_) delivered_ = credit.sequence;
  credit_ = credit;
}

Sender Link::sender(std::uint64_t sequence) {
  Sender head;
  head.run = run_;
  head.name = name_;
  head.run_age = Seconds(Clock::now() - started_).count();
  head.serial = ++serial_;
  head.sequence = sequence;
  head.closing = closing_;
  return head;
}

void Link::send_snapshot() {
  starved_ = true;  // Before looking, so that a post in between is not missed.
  const Snapshot& snapshot = mailbox_.newest();
  if (snapshot.sequence <= std::max(credit_.sequence, refused_)) return;
  starved_ = false;
  credit_.open = false;
  if (!socket_.send(encode(sender(snapshot.sequence), snapshot), zmq::send_flags::dontwait)) return;
  snapshot_serial_ = serial_;
  sent_ = snapshot.sequence;
}

bool Link::send_hello() {
  const Hello hello{sender(posted_)};
  if (!socket_.send(encode(hello), zmq::send_flags::dontwait)) return false;
  if (hello.sender.closing && goodbye_serial_ == 0) goodbye_serial_ = serial_;
  return true;
}

}  // namespace loom
