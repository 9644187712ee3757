#pragma once

#include <string>
#include <vector>

#include "renderer/views/range.hpp"

namespace loom {

struct Tick {
  double value;
  std::string label;
};

/// At most about `room` round values within the range, with as many digits as tell them apart.
std::vector<Tick> ticks_for(Range range, double room);

}  // namespace loom
