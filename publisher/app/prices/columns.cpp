#include "publisher/app/prices/columns.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <stdexcept>

#include "publisher/app/prices/amounts.hpp"
#include "publisher/app/prices/stamp.hpp"

namespace loom::prices {
namespace {

/// The header and the first prices must lie within so many rows.
constexpr std::size_t rows_searched = 200;

// The best first. A star stands for any ending.
constexpr std::string_view date_names =
    "date datum data fecha datetime timestamp opentime time gmttime localtime zeit day date* time* unix*";
constexpr std::string_view time_names = "time zeit uhrzeit heure hora ora czas";
constexpr std::string_view high_names =
    "high h high* bidhigh hoch höchst* plushaut haut máxim* maxim* massimo hoog najwyzszy najwyższy max";
constexpr std::string_view low_names =
    "low l low* bidlow tief* plusbas bas mínim* minim* laag najnizszy najniższy min";
constexpr std::string_view close_names =
    "close c closelast closeprice closing* closeclose* closeusd bidclose closebid last lastprice schluss* "
    "zuletzt "
    "clôture dernier cierre último ultimo chiusura fechamento slot* laatste zamkniecie zamknięcie settle "
    "adjclose* price kurs";

std::optional<std::size_t> column_named(const Row& header, std::string_view names) {
  for (const auto part : std::views::split(names, ' ')) {
    const std::string_view name(part.begin(), part.end());
    const std::string wanted = letters_of(name);
    const auto found = std::ranges::find_if(header.cells, [&](std::string_view cell) {
      return name.ends_with('*') ? letters_of(cell).starts_with(wanted) : letters_of(cell) == wanted;
    });
    if (found != header.cells.end()) return found - header.cells.begin();
  }
  return {};
}

/// Of a row that also has a price. A bare number counts as a date only where no cell spells one.
std::optional<std::size_t> date_column(const Row& row) {
  auto found = std::ranges::find_if(row.cells, [](auto cell) { return is_stamp(cell) && !is_amount(cell); });
  if (found == row.cells.end()) found = std::ranges::find_if(row.cells, is_stamp);
  if (found == row.cells.end() || std::ranges::count_if(row.cells, is_amount) <= (is_amount(*found) ? 1 : 0))
    return {};
  return found - row.cells.begin();
}

bool is_time_of_day(std::string_view text) {
  return !text.empty() && !is_stamp(text) && is_stamp("2000-01-01 " + std::string(text));
}

std::optional<Columns> by_header(std::span<const Row> rows, std::size_t place) {
  const Row& header = rows[place];
  const auto close = column_named(header, close_names);
  const auto high = column_named(header, high_names);
  const auto low = column_named(header, low_names);
  auto date = column_named(header, date_names);
  if (!close || header.cells.size() < 2 || std::ranges::any_of(header.cells, is_stamp)) return {};
  const auto below = rows.subspan(place + 1);
  const auto first = std::ranges::find_if(below, [&](const Row& row) { return is_amount(row[*close]); });
  if (first == below.end() || (!date && !high && header.cells.size() < first->cells.size())) return {};
  if (!date) date = date_column(*first);
  if (!date || date == close) return {};

  Columns columns{.first_row = place + 1,
                  .date = *date,
                  .high = high && low ? *high : *close,
                  .low = high && low ? *low : *close,
                  .close = *close,
                  .width = header.cells.size()};
  if (const auto time = column_named(header, time_names); time && time != date) {
    if (is_stamp((*first)[*time]) && (*first)[*time].size() > 6) {
      columns.date = *time;
    } else {
      columns.time = time;
    }
  }
  return columns;
}

Columns by_position(std::span<const Row> rows) {
  // A title may have a date and a number too, but not as many cells as most rows.
  std::map<std::size_t, std::size_t> widths;
  for (const Row& row : rows) widths[row.cells.size()] += date_column(row) ? 1 : 0;
  const std::size_t usual =
      std::ranges::max_element(widths, {}, [](const auto& each) { return each.second; })->first;
  const auto first = std::ranges::find_if(rows, [&](const Row& row) {
    return row.cells.size() >= std::min<std::size_t>(usual, 5) && date_column(row);
  });
  if (first == rows.end())
    throw std::runtime_error(
        "no line has a date and a price; it needs columns such as Date,Open,High,Low,Close");

  const Row& row = *first;
  Columns columns{.first_row = static_cast<std::size_t>(first - rows.begin()),
                  .date = date_column(row).value_or(0),
                  .width = usual};
  std::size_t next = columns.date + 1;
  // 093000 after 20240102 is a time, unless it is needed as a price or is much like the next one.
  const std::string_view text = row[next];
  const bool compact =
      text.size() == 6 && std::ranges::all_of(text, is_digit) && usual >= next + 5 &&
      (text[0] == '0' || row[next + 1].size() != 6 || !std::ranges::all_of(row[next + 1], is_digit));
  if (compact || (text.find(':') != std::string_view::npos && is_time_of_day(text))) columns.time = next++;
  const auto has_amounts = [&](std::size_t column) {
    return std::any_of(first, rows.end(), [&](const Row& each) { return is_amount(each[column]); });
  };
  while (next < usual && !has_amounts(next)) ++next;  // Such as a symbol.
  if (next + 1 == usual) {
    columns.high = columns.low = columns.close = next;
  } else if (next + 4 <= usual) {
    columns.assumed_open = next;
    columns.high = next + 1;
    columns.low = next + 2;
    columns.close = next + 3;
  } else {
    Cell{row.line, std::string(row[next])}.refuse(
        "may or may not be the close; add a header that names the columns, such as Date,Close,Volume");
  }
  return columns;
}

}  // namespace

char find_separator(std::string_view text) {
  char best = ',';
  std::ptrdiff_t most = 0;
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    const auto count = std::ranges::count_if(split_rows(text, separator, rows_searched),
                                             [](const Row& row) { return date_column(row).has_value(); });
    // The later ones also turn up within dates, numbers and titles.
    if (count > 2 * most) std::tie(best, most) = std::pair(separator, count);
  }
  return best;
}

Columns find_columns(std::span<const Row> rows) {
  if (rows.empty()) throw std::runtime_error("it is empty");
  rows = rows.first(std::min(rows.size(), rows_searched));
  for (std::size_t place = 0; place < rows.size(); ++place) {
    if (const auto columns = by_header(rows, place)) return *columns;
  }
  return by_position(rows);
}

}  // namespace loom::prices
