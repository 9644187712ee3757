#pragma once

#include <span>
#include <vector>

#include "renderer/history/kept.hpp"

namespace loom {

/// Which snapshots stay when up to `count` must go. Those that leave the smallest gaps go first, and a gap
/// counts for more near either end. The first, the last, the landmarks and the first broken one always stay.
std::vector<bool> survivors(std::span<const Mark> marks, std::size_t count);

}  // namespace loom
