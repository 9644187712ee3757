#include "renderer/receiving/streams.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "schema/limits.hpp"

namespace loom {
namespace {

/// A run that is not on the screen, or is behind a slow frame, still updates this often.
constexpr std::chrono::milliseconds undrawn_interval{100};
constexpr std::chrono::seconds silence{2};

std::size_t bytes_of(const Snapshot& snapshot) { return snapshot.weights.size() * sizeof(float); }

}  // namespace

void Streams::hear(Run& run, const std::string& peer, const Sender& sender, Clock::time_point now) {
  if (run.connection != Connection::live) ++version_;
  run.connection = Connection::live;
  run.peer = peer;
  run.heard = now;
  run.serial = sender.serial;
  run.closing = sender.closing;
}

Credit Streams::credit_for(const Run& run, Clock::time_point now) const {
  Credit credit;
  credit.renderer = renderer_;
  credit.serial = run.serial;
  credit.sequence = run.snapshot ? run.snapshot->sequence : 0;
  credit.open = !run.snapshot || run.drawn || run.closing || now - run.received >= undrawn_interval;
  return credit;
}

Credit Streams::hello(const std::string& peer, const Sender& sender, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  Run unknown;  // A run is kept only once it has sent a snapshot.
  const auto found = runs_.find(sender.run);
  Run& run = found == runs_.end() ? unknown : found->second;
  hear(run, peer, sender, now);
  return credit_for(run, now);
}

Credit Streams::update(const std::string& peer, Update update, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  const Sender& sender = update.sender;
  make_room(sender.run, bytes_of(update.snapshot));
  const auto [place, is_new] = runs_.try_emplace(sender.run);
  Run& run = place->second;
  if (is_new) {
    run.id = sender.run;
    run.name = sender.name;
    run.started = now - std::chrono::duration_cast<Clock::duration>(Seconds(sender.run_age));
    spdlog::info("stream {:?} connected at step {}", run.name, update.snapshot.step);
  }
  hear(run, peer, sender, now);
  run.snapshot = std::make_shared<const Snapshot>(std::move(update.snapshot));
  run.received = now;
  run.drawn = false;
  ++run.updates;
  ++version_;
  const Credit credit = credit_for(run, now);
  if (is_new) drop_superseded();
  return credit;
}

void Streams::make_room(std::uint64_t id, std::size_t bytes) {
  for (;;) {
    std::size_t count = 1;
    std::size_t held = bytes;
    const Run* oldest_ended = nullptr;
    for (const auto& [other, run] : runs_) {
      if (other == id) continue;
      ++count;
      held += bytes_of(*run.snapshot);
      if (run.connection != Connection::live && (oldest_ended == nullptr || run.heard < oldest_ended->heard))
        oldest_ended = &run;
    }
    if (count <= limits::runs && held <= limits::held_bytes) return;
    if (oldest_ended == nullptr) {
      fail(Fault::TooLarge, "the renderer is full: it holds at most {} live streams and {} bytes of weights",
           limits::runs, limits::held_bytes);
    }
    runs_.erase(std::uint64_t{oldest_ended->id});
  }
}

void Streams::drop_superseded() {
  std::erase_if(runs_, [&](const auto& entry) {
    const Run& run = entry.second;
    return run.connection != Connection::live && std::ranges::any_of(runs_, [&](const auto& other) {
             return other.second.name == run.name && other.second.started > run.started;
           });
  });
}

void Streams::end(Run& run) {
  run.connection = run.closing ? Connection::closed : Connection::lost;
  ++version_;
  spdlog::info("stream {:?} {} at step {}", run.name, run.closing ? "closed" : "was lost",
               run.snapshot->step);
}

std::vector<std::pair<std::string, Credit>> Streams::credits(Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t before = version_;
  std::vector<std::pair<std::string, Credit>> result;
  for (auto& [id, run] : runs_) {
    if (run.connection == Connection::live && now - run.heard > silence) end(run);
    if (run.connection == Connection::live) result.emplace_back(run.peer, credit_for(run, now));
  }
  if (version_ != before) drop_superseded();
  return result;
}

void Streams::disconnect(const std::string& peer) {
  const std::scoped_lock lock(mutex_);
  for (auto& [id, run] : runs_) {
    if (run.peer == peer && run.connection == Connection::live) end(run);
  }
  drop_superseded();
}

void Streams::mark_drawn(const std::shared_ptr<const Snapshot>& snapshot, double kernel_ms) {
  const std::scoped_lock lock(mutex_);
  const auto found = runs_.find(snapshot->run);
  if (found == runs_.end()) return;
  Run& run = found->second;
  run.kernel_ms = kernel_ms;
  run.drawn = run.drawn || run.snapshot == snapshot;
}

std::vector<Run> Streams::list() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Run> result;
  result.reserve(runs_.size());
  for (const auto& [id, run] : runs_) result.push_back(run);
  std::ranges::sort(result, std::greater{}, &Run::started);
  return result;
}

std::optional<Run> Streams::newest(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  const Run* best = nullptr;
  for (const auto& [id, run] : runs_) {
    if ((name.empty() || run.name == name) && (best == nullptr || run.started > best->started)) best = &run;
  }
  return best == nullptr ? std::nullopt : std::optional(*best);
}

std::uint64_t Streams::version() const {
  const std::scoped_lock lock(mutex_);
  return version_;
}

}  // namespace loom
