#pragma once

#include <cmath>

#include "renderer/receiving/streams.hpp"
#include "tests/support/networks.hpp"

namespace loom::test {

/// The network with its last weight, the last output's bias, raised. A shift that is not finite breaks it.
inline Snapshot shifted(const Snapshot& snapshot, float shift) {
  Snapshot result = snapshot;
  result.weights.back() += shift;
  if (!std::isfinite(shift)) result.first_broken = static_cast<std::uint32_t>(result.weights.size() - 1);
  return result;
}

/// One run, put straight into the streams as a receiver would.
class Feeder {
 public:
  Feeder(Streams& streams, std::uint64_t run, std::string name,
         std::shared_ptr<Snapshot> network = mlp(Op::Tanh, 8, 1))
      : base(std::move(network)), streams_(streams) {
    sender_.run = run;
    sender_.name = std::move(name);
  }

  /// Publish number n has step 10 n, and the base network shifted by n unless `shift` says otherwise.
  Credit publish(std::uint64_t number, std::optional<float> shift = {}, bool landmark = false) {
    Update update{sender_, shifted(*base, shift.value_or(static_cast<float>(number)))};
    update.snapshot.run = sender_.run;
    update.snapshot.sequence = number;
    update.snapshot.step = static_cast<std::int64_t>(10 * number);
    update.snapshot.landmark = landmark;
    update.snapshot.published = Clock::now();
    return streams_.update(sender_.name, std::move(update), Clock::now());
  }
  Credit note(Notes notes) {
    return streams_.update(sender_.name, NotesUpdate{sender_, std::move(notes)}, Clock::now());
  }

  [[nodiscard]] Past past() const {
    Past copy;
    streams_.read(sender_.run, [&](const Past& past) { copy = past; });
    return copy;
  }

  std::shared_ptr<Snapshot> base;

 private:
  Streams& streams_;
  Sender sender_;
};

inline std::vector<std::uint64_t> sequences_of(const Past& past) {
  std::vector<std::uint64_t> result;
  result.reserve(past.snapshots.size());
  for (const Mark& mark : past.snapshots) result.push_back(mark.sequence);
  return result;
}

/// A target of one cell.
inline std::shared_ptr<const Array> one_cell(std::uint64_t number, std::uint64_t sequence, float value) {
  return std::make_shared<const Array>(number, sequence, 1, 1, 1, std::vector{value});
}

}  // namespace loom::test
