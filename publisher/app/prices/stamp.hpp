// One date, with or without a time of day, in any of the ways that it is spelt.
#pragma once

#include <array>
#include <optional>

#include "publisher/app/prices/bars.hpp"

namespace loom::prices {

/// What the text means with the day, the month or the year first, where that makes a date. They differ only
/// if the text leaves the order open.
using Stamp = std::array<std::optional<BarTime>, 3>;

Stamp parse_stamp(std::string_view text);
bool is_stamp(std::string_view text);

}  // namespace loom::prices
