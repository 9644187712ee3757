#include "publisher/core/connection.hpp"

#include "schema/limits.hpp"

namespace loom {
namespace {

using namespace std::chrono_literals;

constexpr auto hello_interval = 200ms;
constexpr auto patience = 2s;
constexpr int reconnect_milliseconds = 50;
/// Room for the six messages of the longest burst, and some hellos.
constexpr int queue_length = 12;
constexpr std::size_t large_array_values = limits::mebi / 4;

bool has_large_array(const Notes& notes) {
  const auto& array = notes.target ? notes.target : notes.points;
  return array && array->values.size() >= large_array_values;
}

/// The same bytes, kept alive for as long as ZeroMQ needs them.
zmq::message_t lend(const std::shared_ptr<zmq::message_t>& bytes) {
  using Share = std::shared_ptr<zmq::message_t>;
  auto share = std::make_unique<Share>(bytes);
  zmq::message_t message(
      bytes->data(), bytes->size(), [](void* /*data*/, void* owner) { delete static_cast<Share*>(owner); },
      share.get());
  std::ignore = share.release();
  return message;
}

}  // namespace

Connection::Connection(Run& run, Endpoint endpoint)
    : run_(run),
      endpoint_(std::move(endpoint)),
      socket_(run.context, zmq::socket_type::dealer),
      waker_(run.context) {
  socket_.set(zmq::sockopt::linger, 0);
  // Nothing queues for a renderer that is not there, and little for one that is frozen.
  socket_.set(zmq::sockopt::immediate, true);
  socket_.set(zmq::sockopt::sndhwm, queue_length);
  socket_.set(zmq::sockopt::reconnect_ivl, reconnect_milliseconds);
  disconnections_.init(socket_, std::format("inproc://{}", random_id()), ZMQ_EVENT_DISCONNECTED);
  socket_.connect(endpoint_.address());
  thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
}

Connection::~Connection() {
  thread_.request_stop();
  waker_.wake();
}

void Connection::say_goodbye() {
  closing_ = true;
  waker_.wake();
  const std::scoped_lock lock(mutex_);
  progressed_ = Clock::now();
}

loom_outcome Connection::wait_for(const Holding& goal) {
  std::unique_lock lock(mutex_);
  while (!delivered_.covers(goal)) {
    if (refuses_hellos_ || refused_.sequence >= goal.sequence || delivered_.with(refused_).covers(goal))
      return LOOM_REFUSED;
    if (Clock::now() - progressed_ > patience) return LOOM_TIMED_OUT;
    if (!endpoint_.has_listener()) return LOOM_NO_RENDERER;
    changed_.wait_for(lock, 50ms);
  }
  return LOOM_DELIVERED;
}

bool Connection::connected() const {
  const std::scoped_lock lock(mutex_);
  return heard_ != Clock::time_point{} && Clock::now() - heard_ < 1s;
}

void Connection::serve(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    bool blocked = false;
    bool paused = false;
    try {
      receive();
      while (disconnections_.check_event(0)) start_afresh();
      paused = open_ && !send_burst();
      if (Clock::now() >= next_hello_ || (closing_ && goodbye_ == 0)) blocked = !send_hello();
    } catch (const std::exception& error) {
      const auto* from_zmq = dynamic_cast<const zmq::error_t*>(&error);
      if (from_zmq == nullptr || from_zmq->num() != EINTR) run_.report(error.what());
      open_ = mid_burst_ = false;
    }
    const auto until_hello = std::chrono::ceil<std::chrono::milliseconds>(
        std::max<Clock::duration>(next_hello_ - Clock::now(), 1ms));
    // The socket becomes writable the moment that a renderer appears or thaws.
    if (blocked) {
      waker_.wait(socket_, ZMQ_POLLIN | ZMQ_POLLOUT, -1ms);
    } else {
      waker_.wait(socket_, ZMQ_POLLIN, paused && connected() ? 1ms : until_hello);
    }
  }
}

void Connection::receive() {
  for (zmq::message_t bytes; socket_.recv(bytes, zmq::recv_flags::dontwait);) {
    const Message message = decode(bytes, limits::mebi);
    const std::scoped_lock lock(mutex_);
    if (const auto* credit = std::get_if<Credit>(&message)) accept(*credit);
    if (const auto* refusal = std::get_if<Refusal>(&message)) accept(*refusal);
    changed_.notify_all();
  }
}

void Connection::accept(const Credit& credit) {
  heard_ = Clock::now();
  refuses_hellos_ = false;
  answered_ = std::max(answered_, credit.serial);
  std::erase_if(unanswered_, [&](const Unanswered& part) { return part.serial <= answered_; });
  const Holding holding{credit.sequence, credit.held};
  if (!std::exchange(reported_, holding).covers(holding)) progressed_ = heard_;
  if (goodbye_ != 0 && credit.serial >= goodbye_) delivered_ = holding;
  // A credit from before the end of the last burst must not release a second one.
  if (mid_burst_ || credit.serial < awaited_) return;
  if (const auto sent = std::exchange(large_array_sent_, {}))
    next_large_array_ = heard_ + std::min<Clock::duration>(heard_ - *sent, 1s);
  expected_ = holding;
  open_ = credit.open;
}

void Connection::accept(const Refusal& refusal) {
  ++answered_;
  if (!unanswered_.empty() && unanswered_.front().serial == answered_) {
    refused_ = refused_.with(unanswered_.front().brings);
    unanswered_.pop_front();
  } else {
    refuses_hellos_ = true;
  }
  run_.report(
      std::format("the renderer at {} refused a message: {}", endpoint_.address(), one_line(refusal.reason)));
}

/// On the last renderer's credit the next would get only the ends of the curves, and never ask for the rest.
void Connection::start_afresh() {
  open_ = mid_burst_ = false;
  answered_ = serial_;
  awaited_ = serial_ + 1;
  unanswered_.clear();
  next_hello_ = {};
  const std::scoped_lock lock(mutex_);
  refused_ = {};
  refuses_hellos_ = false;
}

bool Connection::send_burst() {
  starved_ = true;  // Before looking, so that news in between is not missed.
  for (bool more = true; more && open_;) {
    if (!leaving_.expired()) return false;
    auto letter = run_.outbox.next_snapshot(expected_.with(refused_), next_sender());
    if (!letter) break;
    const auto bytes = std::make_shared<zmq::message_t>(std::move(letter->bytes));
    leaving_ = bytes;
    more = send_part(lend(bytes), letter->brings) && letter->brings.held.landmark != 0;
  }
  if (open_ && expected_.sequence != 0) send_notes();
  if (std::exchange(mid_burst_, false)) open_ = false;
  if (!open_) starved_ = false;
  return true;
}

void Connection::send_notes() {
  const Clock::time_point start = Clock::now();
  for (const Notes& notes : run_.outbox.notes_since(expected_.with(refused_).held)) {
    if (has_large_array(notes)) {
      if (start < next_large_array_ && !closing_) continue;
      large_array_sent_ = start;
    }
    Holding brings;
    notes.count_in(brings.held);
    if (!send_part(encode(next_sender(), notes), brings)) return;
  }
}

bool Connection::send_part(zmq::message_t bytes, const Holding& brings) {
  open_ = send(std::move(bytes));
  if (!open_) return false;
  mid_burst_ = true;
  awaited_ = serial_;
  unanswered_.push_back({serial_, brings});
  expected_ = expected_.with(brings);
  return true;
}

bool Connection::send_hello() {
  if (const Clock::time_point now = Clock::now(); now - metered_ >= hello_interval)
    load_ = static_cast<float>(cpu_.take() / (now - std::exchange(metered_, now)));
  const Hello hello{next_sender()};
  if (!send(encode(hello))) return false;
  if (hello.sender.closing && goodbye_ == 0) goodbye_ = serial_;
  next_hello_ = Clock::now() + hello_interval;
  return true;
}

bool Connection::send(zmq::message_t bytes) {
  if (!socket_.send(bytes, zmq::send_flags::dontwait)) return false;
  ++serial_;
  return true;
}

Sender Connection::next_sender() const {
  Sender head;
  head.run = run_.id;
  head.name = run_.name;
  head.run_age = Seconds(Clock::now() - run_.started).count();
  head.serial = serial_ + 1;
  head.sequence = run_.outbox.publishes();
  head.closing = closing_;
  head.load = load_;
  return head;
}

}  // namespace loom
