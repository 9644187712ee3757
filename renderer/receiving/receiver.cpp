#include "renderer/receiving/receiver.hpp"

#include <spdlog/spdlog.h>

#include "schema/limits.hpp"

namespace loom {
namespace {

constexpr std::chrono::seconds log_interval{2};

}  // namespace

Receiver::Receiver(const EndpointClaim& claim, Streams& streams, Handlers handlers)
    : streams_(streams),
      handlers_(std::move(handlers)),
      socket_(context_, zmq::socket_type::router),
      waker_(context_) {
  socket_.set(zmq::sockopt::linger, 0);
  socket_.set(zmq::sockopt::router_mandatory, true);
  socket_.set(zmq::sockopt::maxmsgsize, static_cast<std::int64_t>(limits::transport_bytes));
  socket_.set(zmq::sockopt::rcvhwm, 4);
  socket_.set(zmq::sockopt::sndhwm, 64);
  try {
    socket_.bind(claim.endpoint().address());
  } catch (const zmq::error_t& error) {
    fail(Fault::Unavailable, "cannot listen on {}: {}; choose another --endpoint", claim.endpoint().address(),
         error.what());
  }
  using std::filesystem::perms;
  std::filesystem::permissions(claim.endpoint().path(), perms::owner_read | perms::owner_write);
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

Receiver::~Receiver() {
  thread_.request_stop();
  waker_.wake();
}

void Receiver::reply(std::string peer, zmq::message_t message) {
  const std::scoped_lock lock(mutex_);
  replies_.emplace_back(std::move(peer), std::move(message));
  waker_.wake();
}

void Receiver::run(const std::stop_token& stop) {
  using std::chrono::milliseconds;
  while (!stop.stop_requested()) {
    const Clock::time_point due = streams_.credits_due();
    waker_.wait(socket_, ZMQ_POLLIN,
                due == Clock::time_point::max()
                    ? milliseconds(-1)
                    : std::chrono::ceil<milliseconds>(std::max(due - Clock::now(), {})));
    try {
      receive_one();
      send_replies();
      send_credits(false);
    } catch (const std::exception& error) {
      spdlog::error("a message was dropped: {}", error.what());
    }
    if (streams_.take_news()) handlers_.streams_changed();
  }
}

void Receiver::receive_one() {
  zmq::message_t peer;
  zmq::message_t bytes;
  if (!socket_.recv(peer, zmq::recv_flags::dontwait) || !socket_.recv(bytes)) return;
  try {
    if (bytes.more()) {
      while (bytes.more() && socket_.recv(bytes)) {
      }
      fail(Fault::Malformed, "the message has several parts; it must have one");
    }
    handle(peer.to_string(), decode(bytes, limits::message_bytes));
  } catch (const Error& error) {
    reject(peer.to_string(), error);
  }
}

void Receiver::handle(const std::string& peer, Message message) {
  if (auto* update = std::get_if<Update>(&message)) {
    send(peer, encode(streams_.update(peer, std::move(*update), Clock::now())));
  } else if (const auto* notes = std::get_if<NotesUpdate>(&message)) {
    send(peer, encode(streams_.update(peer, *notes, Clock::now())));
  } else if (const auto* hello = std::get_if<Hello>(&message)) {
    send(peer, encode(streams_.hello(peer, hello->sender, Clock::now())));
  } else if (std::holds_alternative<StatusRequest>(message)) {
    send_credits(true);  // So that a publisher that has just ended is not reported as connected.
    Status status;
    status.json = handlers_.status(rejected_);
    send(peer, encode(status));
  } else if (auto* request = std::get_if<ScreenshotRequest>(&message)) {
    handlers_.screenshot(peer, std::move(*request));
  } else {
    fail(Fault::Invalid, "only a renderer sends this type of message");
  }
}

void Receiver::reject(const std::string& peer, const Error& error) {
  ++rejected_;
  if (Clock::now() >= next_log_) {
    spdlog::warn("rejected a message ({} so far): {:?}", rejected_, std::string_view(error.what()));
    next_log_ = Clock::now() + log_interval;
  }
  send(peer, encode(error));
}

void Receiver::send(const std::string& peer, zmq::message_t message) {
  try {
    // A full queue means a frozen peer, which will ask again when it thaws.
    if (socket_.send(zmq::buffer(peer), zmq::send_flags::sndmore | zmq::send_flags::dontwait)) {
      socket_.send(message, zmq::send_flags::dontwait);
    }
  } catch (const zmq::error_t& error) {
    if (error.num() != EHOSTUNREACH) throw;
    streams_.disconnect(peer);
  }
}

void Receiver::send_replies() {
  std::unique_lock lock(mutex_);
  auto replies = std::exchange(replies_, {});
  lock.unlock();
  for (auto& [peer, message] : replies) send(peer, std::move(message));
}

void Receiver::send_credits(bool to_all) {
  for (const auto& [peer, credit] : streams_.credits(Clock::now(), to_all)) send(peer, encode(credit));
}

}  // namespace loom
