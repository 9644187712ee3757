#include "renderer/report.hpp"

#include <nlohmann/json.hpp>

namespace loom {
namespace {

using Json = nlohmann::ordered_json;

Json describe_run(const Run& run) {
  const Snapshot& snapshot = *run.snapshot;
  Json scalars = Json::object();
  for (const NamedScalar& scalar : snapshot.scalars) scalars[scalar.name] = scalar.value;
  Json inputs = Json::array();
  for (const InputRange& input : snapshot.network->inputs) {
    inputs.push_back({{"name", input.name}, {"low", input.low}, {"high", input.high}, {"base", input.base}});
  }
  return {{"name", run.name},
          {"run", std::format("{:016x}", run.id)},
          {"step", snapshot.step},
          {"connected", run.connection == Connection::live},
          {"age_s", Seconds(Clock::now() - snapshot.published).count()},
          {"updates", run.updates},
          {"kernel_ms", run.kernel_ms ? Json(*run.kernel_ms) : Json()},
          {"scalars", scalars},
          {"inputs", inputs},
          {"ranges_assumed", snapshot.network->ranges_assumed},
          {"outputs", snapshot.network->outputs},
          {"weights", snapshot.weights.size()},
          {"untrusted", snapshot.doubt.empty() ? Json() : Json(snapshot.doubt)}};
}

Json describe_shown(const Painting& painting, const Run& run) {
  const Scene& scene = painting.scene;
  Json shown{{"stream", run.name},
             {"step", scene.snapshot->step},
             {"stale", run.connection != Connection::live},
             {"view", view_name(scene.view)},
             {"width", scene.size.width},
             {"height", scene.size.height},
             {"backend", backend_name(painting.backend)}};
  if (scene.view == View::Scalar) shown["range"] = {painting.range.low, painting.range.high};
  return shown;
}

}  // namespace

void Report::update(const StatusFacts& facts, std::uint64_t frames) {
  const std::scoped_lock lock(mutex_);
  facts_ = facts;
  frames_ = frames;
}

std::string Report::json(const Streams& streams, std::uint64_t rejected, bool headless) const {
  Json runs = Json::array();
  for (const Run& run : streams.list()) runs.push_back(describe_run(run));
  const std::scoped_lock lock(mutex_);
  const Json status{
      {"version", LOOM_VERSION},
      {"device", facts_.device},
      {"headless", headless},
      {"sharing", facts_.sharing},
      {"frames", frames_},
      {"rejected", rejected},
      {"shown", facts_.shown && facts_.run ? describe_shown(*facts_.shown, *facts_.run) : Json()},
      {"problem", facts_.problem.empty() ? Json() : Json(facts_.problem)},
      {"streams", runs}};
  return status.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace loom
