#pragma once

#include <algorithm>

#include "schema/notes.hpp"

namespace loom {

/// How far into a run something reaches: a message, a renderer, or the run itself.
struct Holding {
  /// Of the newest snapshot.
  std::uint64_t sequence = 0;
  Held held = {};

  [[nodiscard]] bool covers(const Holding& other) const {
    return sequence >= other.sequence &&
           std::ranges::all_of(kinds, [&](auto kind) { return held.*kind >= other.held.*kind; });
  }

  [[nodiscard]] Holding with(Holding other) const {
    other.sequence = std::max(sequence, other.sequence);
    for (const auto kind : kinds) other.held.*kind = std::max(held.*kind, other.held.*kind);
    return other;
  }

 private:
  static constexpr std::array kinds{&Held::landmark, &Held::curves, &Held::features, &Held::points,
                                    &Held::target};
};

}  // namespace loom
