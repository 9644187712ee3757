// Prices as they are written: 1234.5, "$1,234.50", "1.234,5 €", "1 234,5", "1'234.5".
#pragma once

#include <optional>

#include "publisher/app/prices/table.hpp"

namespace loom::prices {

/// `decimal` is '.' or ','. Nothing unless every other mark stands where thousands are divided.
std::optional<double> parse_amount(std::string_view text, char decimal);

inline bool is_amount(std::string_view text) { return parse_amount(text, '.') || parse_amount(text, ','); }

/// The decimal mark, if only one of the two makes a number of the text.
std::optional<char> decimal_mark_in(std::string_view text);

}  // namespace loom::prices
