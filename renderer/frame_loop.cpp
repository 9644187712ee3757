#include "renderer/frame_loop.hpp"

#include <spdlog/spdlog.h>

#include "renderer/window/sharing.hpp"

namespace loom {

FrameLoop::FrameLoop(const RendererOptions& options, const EndpointClaim& claim, const Device& device,
                     const Window* window, Controls& controls)
    : options_(options),
      controls_(controls),
      compute_(window != nullptr && options.share ? connect_to_gl(device) : Compute(device)),
      views_(compute_.build(views_source(compute_.sharing))),
      display_(window != nullptr ? std::make_unique<Display>(*window, compute_, views_) : nullptr),
      selection_(options.view),
      compiler_(compute_, options.backend, [&controls] { controls.wake(); }),
      live_(Painter(compute_, views_), compiler_,
            window != nullptr ? window->frame_time() : Seconds(1.0 / 60)),
      screenshots_(compute_, views_, compiler_, streams_) {
  facts_.device = device.name;
  facts_.sharing = compute_.sharing;
  if (!claim.endpoint().is_default()) facts_.endpoint = claim.endpoint().address();
  report_.update(facts_, frames_);
  receiver_ = std::make_unique<Receiver>(claim, streams_, handlers());
  const std::string_view route = !display_          ? "headless"
                                 : compute_.sharing ? "CL/GL sharing"
                                                    : "no CL/GL sharing, so frames are copied";
  spdlog::info("ready on {}, drawing with {} ({})", claim.endpoint().address(), device.name, route);
}

Receiver::Handlers FrameLoop::handlers() {
  return {.streams_changed = [this] { controls_.wake(); },
          .status =
              [this](std::uint64_t rejected) { return report_.json(streams_, rejected, options_.headless); },
          .screenshot =
              [this](std::string peer, ScreenshotRequest request) {
                controls_.post([&](Inbox& inbox) {
                  inbox.screenshots.emplace_back(std::move(peer), std::move(request));
                });
              }};
}

void FrameLoop::run() {
  const Clock::time_point end =
      options_.max_seconds
          ? Clock::now() + std::chrono::duration_cast<Clock::duration>(Seconds(*options_.max_seconds))
          : Clock::time_point::max();
  for (Clock::time_point due = Clock::now();
       !controls_.stop_token().stop_requested() && Clock::now() < end;) {
    apply(controls_.wait_until(std::min(due, end)));

    // Weights swap only as a picture begins. Display::show is acquire, kernel, release.
    if (live_.advance(wanted_scene())) present(*live_.shown());  // NOLINT(bugprone-unchecked-optional-access)
    due = screenshots_.advance(*receiver_) ? Clock::now() : live_.due();

    const StatusFacts& facts = gather_facts();
    const Clock::time_point now = Clock::now();
    if (display_) display_->draw(status_text(facts, now));
    if (display_ && facts.shown)
      due = std::min(due, next_age_change(facts.shown->scene.snapshot->published, now));
    report_.update(facts, frames_);
  }
  spdlog::info("stopped after {} frames", frames_);
}

void FrameLoop::apply(Inbox inbox) {
  if (display_ && inbox.surface) display_->resize(*inbox.surface);
  for (int i = 0; i < inbox.stream_steps; ++i) selection_.next_stream(streams_);
  for (int i = 0; i < inbox.view_steps; ++i) selection_.next_view(streams_);
  for (auto& [peer, request] : inbox.screenshots) {
    Scene on_screen = wanted_scene();
    on_screen.phase = live_.phase();
    if (on_screen.size.pixels() == 0) on_screen.size = options_.size;
    screenshots_.add(std::move(peer), request, on_screen, selection_.view(), *receiver_);
  }
}

Scene FrameLoop::wanted_scene() const {
  Scene scene{.snapshot = nullptr, .size = display_ ? display_->picture_size() : options_.size};
  if (const std::optional<Run> run = selection_.run(streams_)) {
    scene.snapshot = run->snapshot;
    scene.view = resolve_view(selection_.view(), *run->snapshot->network);
  }
  return scene;
}

void FrameLoop::present(const Painting& painting) {
  streams_.mark_drawn(painting.scene.snapshot, painting.kernel_ms);
  receiver_->send_credits_soon();
  if (display_) display_->show(live_.result(), painting.scene.size);
  ++frames_;
}

const StatusFacts& FrameLoop::gather_facts() {
  const std::vector<Run> runs = streams_.list();
  facts_.streams = runs.size();
  facts_.shown = live_.shown();
  facts_.compiling = live_.compiling();
  facts_.problem = live_.problem();
  if (!facts_.shown) return facts_;
  const auto run = std::ranges::find(runs, facts_.shown->scene.snapshot->run, &Run::id);
  if (run != runs.end()) {
    facts_.run = *run;
  } else if (facts_.run && facts_.run->connection == Connection::live) {
    facts_.run->connection = Connection::lost;  // Its successor is not on the screen yet.
  }
  return facts_;
}

}  // namespace loom
