#include "renderer/ui/status_line.hpp"

namespace loom {
namespace {

using namespace std::chrono_literals;

/// Coarser as it grows, so that a forgotten window hardly ever draws.
std::pair<Clock::duration, std::string_view> age_unit(Clock::duration age) {
  if (age < 1min) return {1s, "s"};
  if (age < 2h) return {1min, "min"};
  return {1h, "h"};
}

Phrase connection_phrase(Connection connection) {
  if (connection == Connection::live) return {"live", Tone::good};
  return {connection == Connection::closed ? "stale: publisher finished" : "stale: publisher lost",
          Tone::warning};
}

std::vector<Phrase> stream_line(const Run& run, const Snapshot& snapshot, Clock::time_point now) {
  const Clock::duration age = now - snapshot.published;
  const auto [unit, unit_name] = age_unit(age);
  std::vector<Phrase> line{{run.name},
                           {std::format("step {}", snapshot.step)},
                           {age < 1s ? "age <1 s" : std::format("age {} {}", age / unit, unit_name)},
                           connection_phrase(run.connection)};
  for (const NamedScalar& scalar : snapshot.scalars)
    line.push_back({std::format("{} {:.4g}", scalar.name, scalar.value)});
  if (snapshot.network->ranges_assumed) line.push_back({"input ranges assumed", Tone::quiet});
  return line;
}

std::string view_phrase(const Painting& painting) {
  const std::string name = view_name(painting.scene.view);
  if (painting.scene.view != View::Scalar) return name + " (V)";
  return std::format("{} {:.3g} to {:.3g} (V)", name, painting.range.low, painting.range.high);
}

}  // namespace

StatusText status_text(const StatusFacts& facts, Clock::time_point now) {
  StatusText text;
  auto& [stream, device] = text.lines;
  if (facts.shown && facts.run) {
    const Snapshot& snapshot = *facts.shown->scene.snapshot;
    stream = stream_line(*facts.run, snapshot, now);
    device = {
        {view_phrase(*facts.shown), Tone::quiet},
        {std::format("kernel {:.3g} ms ({})", facts.shown->kernel_ms, backend_name(facts.shown->backend)),
         Tone::quiet}};
    if (!snapshot.doubt.empty())
      text.notices.push_back({"This picture is untrusted: " + snapshot.doubt, Tone::bad});
  } else if (facts.streams == 0) {
    stream = {{"no publisher", Tone::quiet}};
    text.notices = {
        {"Waiting for a network. To see one learn, run"},
        {"  loom-publisher demo" + (facts.endpoint.empty() ? "" : " --endpoint " + facts.endpoint),
         Tone::good},
        {"or watch your own model:"},
        {"  loom::Watch view(model);  view.publish(step);", Tone::good}};
  }
  if (facts.streams > 1 && !stream.empty())
    stream.insert(stream.begin() + 1, {std::format("(Tab: {} streams)", facts.streams), Tone::quiet});
  device.push_back({facts.sharing ? "CL/GL shared" : "CL/GL copy", Tone::quiet});
  device.push_back({facts.device, Tone::quiet});
  if (facts.compiling) text.notices.push_back({"Building the kernel for a new network...", Tone::warning});
  if (!facts.problem.empty())
    text.notices.push_back({"Cannot draw the newest network: " + one_line(facts.problem), Tone::bad});
  return text;
}

Clock::time_point next_age_change(Clock::time_point published, Clock::time_point now) {
  const Clock::duration unit = age_unit(now - published).first;
  return published + ((now - published) / unit + 1) * unit;
}

}  // namespace loom
