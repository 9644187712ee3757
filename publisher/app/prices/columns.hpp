// Finds where in a table the dates and the prices are.
#pragma once

#include <optional>

#include "publisher/app/prices/table.hpp"

namespace loom::prices {

struct Columns {
  /// The first row past the header.
  std::size_t first_row = 0;
  std::size_t date = 0;
  /// Where the time of day stands apart.
  std::optional<std::size_t> time = {};
  /// A table of closes alone has one column for all three.
  std::size_t high = 0;
  std::size_t low = 0;
  std::size_t close = 0;
  /// Set if there is no header, so that the order of the prices is assumed and needs checking.
  std::optional<std::size_t> assumed_open = {};
  /// No row of prices has more cells.
  std::size_t width = 0;
};

/// The one that gives the most rows with a date and a price.
char find_separator(std::string_view text);

/// By the header, or without one as the date, any time of day, open, high, low and close.
Columns find_columns(std::span<const Row> rows);

}  // namespace loom::prices
