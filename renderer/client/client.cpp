#include "renderer/client/client.hpp"

#include "schema/limits.hpp"

namespace loom {
namespace {

constexpr int ping_milliseconds = 500;
constexpr std::chrono::seconds patience{5};

}  // namespace

Client::Client(Endpoint endpoint)
    : endpoint_(std::move(endpoint)), socket_(context_, zmq::socket_type::dealer) {
  socket_.set(zmq::sockopt::linger, 0);
  socket_.set(zmq::sockopt::rcvtimeo, ping_milliseconds);
  // A renderer that has restarted never saw the request, so its answers to pings must not count.
  socket_.set(zmq::sockopt::reconnect_ivl, -1);
  socket_.connect(endpoint_.address());
}

template <class Answer>
Answer Client::ask(zmq::message_t request) {
  socket_.send(request, zmq::send_flags::dontwait);
  for (Clock::time_point heard = Clock::now(); Clock::now() - heard < patience;) {
    zmq::message_t bytes;
    if (!endpoint_.has_listener()) {
      fail(Fault::Unavailable, "no renderer is listening on {}; start one with `loom-renderer`",
           endpoint_.address());
    }
    if (!socket_.recv(bytes)) {
      socket_.send(encode(StatusRequest{}), zmq::send_flags::dontwait);
      continue;
    }
    heard = Clock::now();
    Message message = decode(bytes, limits::screenshot_bytes + limits::mebi);
    if (const auto* refusal = std::get_if<Refusal>(&message)) throw Error(refusal->fault, refusal->reason);
    if (auto* answer = std::get_if<Answer>(&message)) return std::move(*answer);
  }
  fail(Fault::Unavailable, "the renderer on {} has not answered for {}; it may be frozen",
       endpoint_.address(), patience);
}

std::string Client::status() { return ask<Status>(encode(StatusRequest{})).json; }

Screenshot Client::screenshot(const ScreenshotRequest& request) {
  auto shot = ask<Screenshot>(encode(request));
  const std::size_t pixel_bytes = request.raw ? shot.channels * sizeof(float) : 4;
  if (shot.width > limits::picture_side || shot.height > limits::picture_side ||
      shot.data.size() != pixel_bytes * shot.width * shot.height) {
    fail(Fault::Malformed, "the renderer's picture is not of the size that it states");
  }
  return shot;
}

}  // namespace loom
