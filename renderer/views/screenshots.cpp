#include "renderer/views/screenshots.hpp"

#include <cmath>

#include "schema/limits.hpp"

namespace loom {
namespace {

constexpr std::size_t most_waiting = 16;

std::size_t bytes_of(const Scene& scene) {
  return scene.size.pixels() * 4 * (scene.view == View::Auto ? scene.frame().output_count : 1);
}

}  // namespace

Screenshots::Screenshots(Compute compute, cl::Program views, Compiler& compiler, Streams& streams)
    : compute_(std::move(compute)), views_(std::move(views)), compiler_(compiler), streams_(streams) {}

Scene Screenshots::scene_for(const ScreenshotRequest& request, const Scene& on_screen, View chosen) const {
  Scene scene = on_screen;
  if (!request.stream.empty()) {
    validate_name(request.stream, "the stream's name");
    const std::optional<Run> run = streams_.newest(request.stream);
    if (!run)
      fail(Fault::Unavailable, "there is no stream '{}'; `loom-renderer status` lists them", request.stream);
    scene.snapshot = run->snapshot;
  }
  if (!scene.snapshot)
    fail(Fault::Unavailable,
         "nothing has been published yet; start a publisher, such as `loom-publisher demo`");

  const Network& network = *scene.snapshot->network;
  if (const std::string why = view_mismatch(request.view, network); !why.empty())
    throw Error(Fault::Invalid, why);
  scene.view =
      request.raw ? View::Auto : resolve_view(request.view == View::Auto ? chosen : request.view, network);
  if (request.width != 0 || request.height != 0) scene.size = {request.width, request.height};
  validate(scene.size);
  scene.phase = request.phase.value_or(scene.phase);
  if (!std::isfinite(scene.phase)) fail(Fault::Invalid, "the phase must be a finite number");
  if (bytes_of(scene) > limits::screenshot_bytes) {
    fail(Fault::TooLarge, "that screenshot takes {} bytes and the limit is {}; choose a smaller --size",
         bytes_of(scene), limits::screenshot_bytes);
  }
  return scene;
}

void Screenshots::add(std::string peer, const ScreenshotRequest& request, const Scene& on_screen, View chosen,
                      Receiver& receiver) {
  try {
    if (waiting_.size() >= most_waiting)
      fail(Fault::Unavailable, "{} screenshots are waiting already; try again later", most_waiting);
    Scene scene = scene_for(request, on_screen, chosen);
    waiting_.emplace_back(peer, std::move(scene));
  } catch (const Error& error) {
    receiver.reply(std::move(peer), encode(error));
  }
}

Screenshot Screenshots::read(const Painter& painter, const Scene& scene) const {
  Screenshot shot;
  shot.width = scene.size.width;
  shot.height = scene.size.height;
  shot.channels = scene.view == View::Auto ? scene.frame().output_count : 4;
  shot.data = compute_.read<std::uint8_t>(painter.result(), bytes_of(scene));
  return shot;
}

bool Screenshots::advance(Receiver& receiver) {
  if (waiting_.empty()) return false;
  const auto& [peer, scene] = waiting_.front();
  try {
    if (!painter_) {
      const std::shared_ptr<const Compiled> compiled = compiler_.find(scene.snapshot);
      if (!compiled) return false;
      if (!compiled->exact) throw std::runtime_error(compiled->problem);
      painter_.emplace(compute_, views_).begin(scene, *compiled, true);
    }
    if (!painter_->advance()) return true;
    receiver.reply(peer, encode(read(*painter_, scene)));
  } catch (const std::exception& error) {
    receiver.reply(peer,
                   encode(Error(Fault::Unavailable, "the renderer could not draw it: " + explain(error))));
  }
  painter_.reset();
  waiting_.pop_front();
  return !waiting_.empty();
}

}  // namespace loom
