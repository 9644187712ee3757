#include "renderer/history/thinning.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

namespace loom {

std::vector<bool> survivors(std::span<const Mark> marks, std::size_t count) {
  struct Neighbours {
    std::size_t before;
    std::size_t after;
  };
  std::vector<Neighbours> around(marks.size());
  const auto loss = [&](std::size_t i) {
    const std::uint64_t from_an_end =
        std::min(marks[i].sequence - marks.front().sequence, marks.back().sequence - marks[i].sequence);
    return static_cast<double>(marks[around[i].after].sequence - marks[around[i].before].sequence) /
           std::sqrt(static_cast<double>(from_an_end));
  };

  using Candidate = std::pair<double, std::size_t>;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> cheapest;
  const std::size_t first_broken = std::ranges::find(marks, true, &Mark::broken) - marks.begin();
  for (std::size_t i = 1; i + 1 < marks.size(); ++i) {
    around[i] = {i - 1, i + 1};
    if (!marks[i].landmark && i != first_broken) cheapest.emplace(loss(i), i);
  }

  std::vector<bool> stays(marks.size(), true);
  while (count > 0 && !cheapest.empty()) {
    const auto [known, i] = cheapest.top();
    cheapest.pop();
    if (loss(i) > known) {  // A neighbour has gone since.
      cheapest.emplace(loss(i), i);
      continue;
    }
    stays[i] = false;
    around[around[i].before].after = around[i].after;
    around[around[i].after].before = around[i].before;
    --count;
  }
  return stays;
}

}  // namespace loom
