#pragma once

#include "publisher/app/prices/bars.hpp"
#include "publisher/app/prices/table.hpp"

namespace loom::prices {

/// Reads a column of dates in the one order of day, month and year that fits them all, or else refuses a
/// cell.
std::vector<BarTime> read_times(std::span<const Cell> cells);

}  // namespace loom::prices
