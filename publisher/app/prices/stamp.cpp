#include "publisher/app/prices/stamp.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>

#include "publisher/app/prices/amounts.hpp"

namespace loom::prices {
namespace {

using namespace std::chrono;

/// How each month starts in English, German, French, Spanish, Italian, Portuguese, Dutch and Polish, as
/// letters_of() leaves it.
constexpr std::array<std::string_view, 12> month_starts{
    "jan jn gen ene sty",  "feb fev fv lut",     "mar mr maa",       "apr avr abr kwi",
    "may mai mag mei maj", "jun juin giu cze",   "jul juil lug lip", "aug aou aot ago sie",
    "sep set wrz",         "oct okt ott out pa", "nov lis",          "dec dez dic dc gru"};

int month_named(std::string_view word) {
  for (int month = 0; month < 12; ++month) {
    for (const auto start : std::views::split(month_starts[month], ' ')) {
      if (word.starts_with(std::string_view(start.begin(), start.end()))) return month + 1;
    }
  }
  return 0;
}

int number_of(std::string_view digits) {
  int value = -1;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

/// The runs of digits by their part in the text. Words other than these, such as a weekday, mean nothing.
struct Parts {
  std::vector<std::string_view> date;
  std::vector<std::string_view> time;
  std::vector<std::string_view> offset;
  bool behind_utc = false;
  bool dotted = false;
  int month = 0;
  /// "am" or "pm".
  std::string half;

  [[nodiscard]] bool has_date() const { return date.size() >= (month != 0 ? 2U : 3U); }

  void add_word(const std::string& word) {
    if (word == "am" || word == "pm") {
      half = word;
    } else if (const int named = month_named(word); named != 0 && date.size() < 2) {
      month = named;
    }
  }

  void add_digits(std::string_view digits, char before, char after) {
    if (!offset.empty() && before == ':') return offset.push_back(digits);
    if (offset.empty() && !time.empty() && (before == '+' || before == '-')) {
      behind_utc = before == '-';
      return offset.push_back(digits);
    }
    if (date.empty() && (digits.size() == 8 || digits.size() == 12 || digits.size() == 14)) {
      date = {digits.substr(0, 4), digits.substr(4, 2), digits.substr(6, 2)};
      if (digits.size() > 8) add_time(digits.substr(8));
    } else if (has_date() || before == ':' || after == ':') {
      add_time(digits);
    } else {
      dotted = dotted || (date.empty() && after == '.');
      date.push_back(digits);
    }
  }

  void add_time(std::string_view digits) {
    if (!time.empty() || (digits.size() != 4 && digits.size() != 6)) return time.push_back(digits);
    for (std::size_t i = 0; i < digits.size(); i += 2) time.push_back(digits.substr(i, 2));
  }
};

std::optional<Parts> parts_of(std::string_view text) {
  const auto in_word = [](char c) { return is_letter(c) || !is_ascii(c); };
  Parts parts;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    const auto end_of = [&](auto belongs) {
      return std::find_if_not(text.begin() + at, text.end(), belongs) - text.begin();
    };
    if (is_digit(text[at])) {
      end = end_of(is_digit);
      parts.add_digits(text.substr(at, end - at), at > 0 ? text[at - 1] : ' ',
                       end < text.size() ? text[end] : ' ');
    } else if (in_word(text[at])) {
      end = end_of([&](char c) { return in_word(c) || c == '.'; });
      parts.add_word(letters_of(text.substr(at, end - at)));
    } else if (std::string_view(" ./-:,+_'()").find(text[at]) != std::string_view::npos) {
      end = at + 1;
    } else {
      return {};
    }
  }
  return parts.has_date() ? std::optional(parts) : std::nullopt;
}

/// From the date's midnight in UTC.
std::optional<milliseconds> time_of(const Parts& parts) {
  const auto field = [](const auto& list, std::size_t i) { return i < list.size() ? number_of(list[i]) : 0; };
  int hour = field(parts.time, 0);
  const int minute = field(parts.time, 1);
  const int second = field(parts.time, 2);
  if (parts.time.size() > 4 || std::min({hour, minute, second}) < 0 || hour > 24 || minute > 59 ||
      second > 60)
    return {};
  if (!parts.half.empty()) hour = hour % 12 + (parts.half == "pm" ? 12 : 0);
  const int fraction =
      parts.time.size() == 4 ? number_of((std::string(parts.time[3]) + "00").substr(0, 3)) : 0;
  const int zone = field(parts.offset, 0);
  const minutes offset = !parts.offset.empty() && parts.offset[0].size() > 2
                             ? hours(zone / 100) + minutes(zone % 100)
                             : hours(zone) + minutes(field(parts.offset, 1));
  if (zone < 0 || offset > 15h) return {};
  return hours(hour) + minutes(minute) + seconds(second) + milliseconds(fraction) +
         (parts.behind_utc ? offset : -offset);
}

std::optional<BarTime> date_of(std::string_view year_digits, int month_number, std::string_view day_digits) {
  int number = number_of(year_digits);
  if (year_digits.size() == 2) number += number < 69 ? 2000 : 1900;  // As POSIX has it.
  if (number < 1700 || number > 2200 || month_number < 1 || month_number > 12 || day_digits.size() > 2)
    return {};
  const year_month_day date = year(number) / month_number / number_of(day_digits);
  return date.ok() ? std::optional<BarTime>(sys_days(date)) : std::nullopt;
}

Stamp dates_of(const Parts& parts) {
  const auto& date = parts.date;
  const int middle = parts.month != 0 ? parts.month : number_of(date[1]);
  const auto year_first = date_of(date[0], middle, date.back());
  if (date[0].size() == 4) return {year_first, year_first, year_first};
  const auto day_first = date_of(date.back(), middle, date[0]);
  // Nobody who writes dots puts the month first.
  if (parts.month != 0 || (parts.dotted && day_first)) return {day_first, day_first, year_first};
  return {day_first, date_of(date[2], number_of(date[0]), date[1]), year_first};
}

/// A spreadsheet's days since 1899, or Unix time in seconds or any thousandth part of them.
std::optional<BarTime> counted_time(std::string_view text) {
  const auto by_point = parse_amount(text, '.');
  const auto amount = by_point ? by_point : parse_amount(text, ',');
  if (!amount || !is_digit(text.front()) || !is_digit(text.back())) return {};
  if (*amount >= 1e4 && *amount < 8e4)
    return sys_days(1899y / December / 30) + seconds(std::llround(*amount * 86400));
  for (const double per_second : {1.0, 1e3, 1e6, 1e9}) {
    const double count = *amount / per_second;
    if (count >= 1e8 && count < 5e9) return BarTime(milliseconds(std::llround(count * 1000)));
  }
  return {};
}

}  // namespace

Stamp parse_stamp(std::string_view text) {
  const auto parts = parts_of(text);
  if (const auto time = parts ? time_of(*parts) : std::nullopt; parts && time) {
    Stamp stamp = dates_of(*parts);
    for (auto& reading : stamp) {
      if (reading) *reading += *time;
    }
    if (stamp != Stamp{}) return stamp;
  }
  const auto counted = counted_time(text);
  return {counted, counted, counted};
}

bool is_stamp(std::string_view text) { return parse_stamp(text) != Stamp{}; }

}  // namespace loom::prices
