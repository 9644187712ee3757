#include "publisher/app/prices/amounts.hpp"

#include <algorithm>
#include <charconv>

namespace loom::prices {
namespace {

/// Up to three letters, as in "USD" or "R$", and any symbols.
bool is_currency(std::string_view text) {
  const auto fits = [](char c) { return is_letter(c) || !is_ascii(c) || c == '$' || c == ' '; };
  return std::ranges::all_of(text, fits) && std::ranges::count_if(text, is_letter) <= 3;
}

/// The digits alone. India divides by hundreds above the first thousand.
std::optional<std::string> ungrouped(std::string_view whole, char thousands) {
  std::string digits;
  std::vector<std::size_t> groups{0};
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const char c = whole[i];
    if (is_digit(c)) {
      digits += c;
      ++groups.back();
    } else if (c != thousands && c != ' ' && c != '\'' && is_ascii(c)) {
      return {};
    } else if (i == 0 || is_ascii(c) || is_ascii(whole[i - 1])) {  // Once for a mark of several bytes.
      groups.push_back(0);
    }
  }
  if (groups.size() == 1) return digits;
  const auto is_whole = [](std::size_t size) { return size == 2 || size == 3; };
  if (groups[0] == 0 || groups[0] > 3 || digits[0] == '0' || groups.back() != 3 ||
      !std::all_of(groups.begin() + 1, groups.end(), is_whole))
    return {};
  return digits;
}

}  // namespace

std::optional<double> parse_amount(std::string_view text, char decimal) {
  const std::size_t first = text.find_first_of("0123456789.,");
  const std::size_t last = text.find_last_of("0123456789");
  if (last == std::string_view::npos) return {};
  std::string before(text.substr(0, first));
  const std::string_view after = text.substr(last + 1);
  const bool negative = std::erase(before, '-') > 0 || before.find("−") != std::string::npos;
  std::erase(before, '+');
  // One letter after a number is a multiplier, as in 1.5K.
  if (!is_currency(before) || !is_currency(after) || (after.size() <= 2 && letters_of(after).size() == 1))
    return {};

  text = text.substr(first, last + 1 - first);
  const std::size_t end = std::min(text.size(), text.find_first_of(std::string{decimal, 'e', 'E'}));
  const auto whole = ungrouped(text.substr(0, end), decimal == '.' ? ',' : '.');
  if (!whole) return {};
  std::string plain = *whole + std::string(text.substr(end));
  if (end < text.size() && text[end] == decimal) plain[whole->size()] = '.';
  double value = 0;
  const auto [stop, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
  if (error != std::errc{} || stop != plain.data() + plain.size()) return {};
  return negative ? -value : value;
}

std::optional<char> decimal_mark_in(std::string_view text) {
  const bool point = parse_amount(text, '.').has_value();
  if (point == parse_amount(text, ',').has_value()) return {};
  return point ? '.' : ',';
}

}  // namespace loom::prices
