#include "renderer/session/cursor.hpp"

namespace loom {
namespace {

constexpr std::chrono::milliseconds play_interval{33};
/// A longer history skips snapshots, so that it plays in 20 s.
constexpr std::size_t most_frames = 600;

}  // namespace

void Cursor::load(const Run& run, Place& place, const Pick& pick) {
  if (!place.sight.moment.snapshot)
    place = {{.moment = {run.snapshot}, .pinned = run.snapshot}, run.snapshot->sequence};
  place.version = run.version;
  try {
    streams_.read(run.id, [&](const Past& past) {
      const std::size_t index =
          std::min(pick(past, past.index_at(place.sequence)), past.snapshots.size() - 1);
      place.sequence = past.snapshots[index].sequence;
      place.sight = Sight::of(past, index);
      if (pinned_step_ && !pinned_.contains(run.id))
        pinned_.emplace(run.id, past.snapshots[past.index_near(static_cast<double>(*pinned_step_))].get());
    });
    problem_.clear();
  } catch (const Error& error) {
    problem_ = error.what();
  }
  if (const auto found = pinned_.find(run.id); found != pinned_.end()) place.sight.pinned = found->second;
}

const Sight& Cursor::sight(const Run& run) {
  Place& place = places_[run.id];
  if (const std::optional step = step_; step && !place.version) {
    load(run, place,
         [&](const Past& past, std::size_t) { return past.index_near(static_cast<double>(*step)); });
  } else if (!step && place.version != run.version) {
    load(run, place, [](const Past&, std::size_t) { return SIZE_MAX; });
  }
  return place.sight;
}

void Cursor::keep_only(const std::function<bool(std::uint64_t run)>& stays) {
  std::erase_if(places_, [&](const auto& each) { return !stays(each.first); });
  std::erase_if(pinned_, [&](const auto& each) { return !stays(each.first); });
}

void Cursor::seek(const Run& run, const Pick& pick) {
  sight(run);
  for (auto& [id, place] : places_) place.version.reset();
  Place& place = places_[run.id];
  load(run, place, pick);
  step_ = place.sight.moment.snapshot->step;
  playing_ = false;
}

void Cursor::pause(const Run& run) {
  step_ = sight(run).moment.snapshot->step;
  playing_ = false;
  for (auto& [id, place] : places_) {
    if (id != run.id) place.version.reset();
  }
}

void Cursor::play(const Run& run) {
  seek(run, [](const Past& past, std::size_t current) {
    return current + 1 == past.snapshots.size() ? 0 : current;
  });
  playing_ = true;
  next_frame_ = Clock::now() + play_interval;
}

void Cursor::follow_newest() {
  for (auto& [id, place] : places_) place.version.reset();
  step_.reset();
  playing_ = false;
}

Clock::time_point Cursor::advance(const Run& run, Clock::time_point now) {
  if (playing_ && now >= next_frame_) {
    bool ended = true;
    seek(run, [&](const Past& past, std::size_t current) {
      // A live run gains snapshots about twice as fast as they play, so the cursor must gain on it.
      const std::size_t next =
          current + past.snapshots.size() / most_frames + (run.presence == Presence::live ? 3 : 1);
      ended = next + 1 >= past.snapshots.size();
      return next;
    });
    playing_ = true;
    next_frame_ = now + play_interval;
    if (ended) follow_newest();
  }
  return playing_ ? next_frame_ : Clock::time_point::max();
}

void Cursor::pin(const Run& run) {
  const std::shared_ptr<const Snapshot> snapshot = sight(run).moment.snapshot;
  pinned_step_ = snapshot->step;
  pinned_ = {{run.id, snapshot}};
  std::erase_if(places_, [&](const auto& each) { return each.first != run.id; });
  places_[run.id].sight.pinned = snapshot;
}

}  // namespace loom
