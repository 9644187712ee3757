// From a file's bytes to its bars.
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <format>
#include <fstream>
#include <numeric>

#include "publisher/app/prices/amounts.hpp"
#include "publisher/app/prices/columns.hpp"
#include "publisher/app/prices/stamp.hpp"
#include "publisher/app/prices/times.hpp"

namespace loom {
namespace prices {
namespace {

constexpr std::size_t most_mebibytes = 64;
constexpr std::size_t most_bytes = most_mebibytes << 20;
constexpr std::size_t most_rows = 2'000'000;

std::string text_of(std::string_view bytes) {
  const auto size = static_cast<std::int32_t>(bytes.size());
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t mark = 0;
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size follows
  const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), size, &mark, &status);
  std::string text;
  return icu::UnicodeString(bytes.data() + mark, size - mark, encoding).toUTF8String(text);
}

/// As in a holiday's row of "null", or the row of a dividend or a split.
bool has_no_price(const Row& row, const Columns& columns) {
  const auto is_event = [](std::string_view cell) {
    return cell.ends_with("Dividend") || cell.find("Stock Split") != std::string_view::npos;
  };
  if (std::ranges::any_of(row.cells, is_event)) return true;
  const std::string_view close = row[columns.close];
  const std::string word = letters_of(close);
  const bool blank = word.empty() || word == "null" || word == "nan" || word == "na" || word == "none";
  return blank && !close.starts_with("##") && std::ranges::none_of(close, is_digit);
}

/// Leaves out second lines of a header, notes, and totals at the end.
std::vector<Row> priced_rows(std::vector<Row> rows, const Columns& columns) {
  rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(columns.first_row));
  std::erase_if(rows, [&](const Row& row) {
    return has_no_price(row, columns) || (!is_amount(row[columns.close]) && !is_stamp(row[columns.date]));
  });
  while (rows.size() > 1 && std::ranges::none_of(rows.back()[columns.date], is_digit)) rows.pop_back();
  if (rows.empty()) throw std::runtime_error("it has no prices");
  for (const Row& row : rows) {
    if (row.cells.size() <= columns.width) continue;
    Cell{row.line, std::string(row.cells.back())}.refuse(std::format(
        "is past the table's {} columns; if numbers have the separator in them, put them in quotes",
        columns.width));
  }
  return rows;
}

/// The prices decide if they can, and then the other columns.
char decimal_mark(std::span<const Row> rows, const Columns& columns, char separator) {
  const std::array prices{columns.high, columns.low, columns.close};
  for (const Row& row : rows) {
    for (const std::size_t column : prices) {
      if (const auto mark = decimal_mark_in(row[column])) return *mark;
    }
  }
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      const std::string_view number = row[column].substr(0, row[column].find_first_of("%KMB"));
      if (const auto mark = decimal_mark_in(number); mark && column != columns.date) return *mark;
    }
  }
  // Trading programs write 145.123 for the yen, with commas between the cells or else with the year first.
  const std::string_view date = rows[0][columns.date];
  const bool from_program =
      separator == ',' || (date.size() > 4 && std::all_of(date.begin(), date.begin() + 4, is_digit));
  for (const Row& row : rows) {
    for (const std::size_t column : prices) {
      if (row[column].find_first_of(from_program ? "," : ",.") == std::string_view::npos ||
          !is_amount(row[column]))
        continue;
      Cell{row.line, std::string(row[column])}.refuse(
          "could have a decimal mark or a thousands mark, and no other number tells; write the prices with "
          "no "
          "thousands marks and with four decimals");
    }
  }
  return '.';
}

std::vector<Cell> date_cells(std::span<const Row> rows, const Columns& columns) {
  const auto time_in = [&](const Row& row) { return columns.time ? row[*columns.time] : ""; };
  std::size_t longest = 0;
  for (const Row& row : rows) longest = std::max(longest, time_in(row).size());
  std::vector<Cell> cells;
  cells.reserve(rows.size());
  for (const Row& row : rows) {
    Cell& cell = cells.emplace_back(row.line, std::string(row[columns.date]));
    const std::string_view time = time_in(row);
    // A spreadsheet drops the zeros from the front of 093000.
    const int width = !std::ranges::all_of(time, is_digit) ? 1 : longest > 4 ? 6 : longest > 2 ? 4 : 2;
    if (!time.empty()) cell.text += std::format(" {:0>{}}", time, width);
  }
  return cells;
}

double price_in(const Row& row, std::size_t column, char decimal) {
  const double price = parse_amount(row[column], decimal).value_or(NAN);
  if (price > 0) return price;
  const Cell cell{row.line, std::string(row[column])};
  if (price <= 0) cell.refuse("is not above zero, which returns need; remove the line");
  if (is_amount(cell.text))
    cell.refuse(
        std::format("does not have '{}' as its decimal mark, as others do; write all alike", decimal));
  cell.refuse(std::format("in column {} is not a price; correct or remove the line", column + 1));
}

/// Open and close lie between low and high, and an open is near the close before it. Some feeds have a few
/// bars that break this.
void check_assumed_order(std::span<const Row> rows, std::span<const Bar> bars, std::size_t open_column,
                         char decimal) {
  std::vector<double> opens;
  opens.reserve(rows.size());
  for (const Row& row : rows) opens.push_back(parse_amount(row[open_column], decimal).value_or(NAN));
  std::size_t strays = 0;
  double gaps = 0;
  double gaps_if_swapped = 0;
  for (std::size_t i = 0; i < bars.size(); ++i) {
    if (std::isnan(opens[i])) continue;  // Nothing else uses it.
    const auto [least, most] = std::minmax(opens[i], bars[i].close);
    strays += least < bars[i].low || most > bars[i].high ? 1 : 0;
    if (i == 0 || std::isnan(opens[i - 1])) continue;
    const auto [before, after] = bars[i - 1].time < bars[i].time ? std::pair(i - 1, i) : std::pair(i, i - 1);
    gaps += std::abs(opens[after] - bars[before].close);
    gaps_if_swapped += std::abs(bars[after].close - opens[before]);
  }
  if (strays * 10 <= bars.size() && gaps <= 2 * gaps_if_swapped) return;
  Cell{rows[0].line, std::string(rows[0][open_column])}.refuse(
      "and the next three columns are not the open, high, low and close; add a header that names them in "
      "English");
}

/// Oldest first, and each once.
std::vector<Bar> in_order(std::span<const Bar> bars, std::span<const Cell> dates) {
  std::vector<std::size_t> order(bars.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return bars[i].time; });
  std::vector<Bar> sorted;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const Bar& bar = bars[order[i]];
    if (sorted.empty() || sorted.back().time != bar.time) sorted.push_back(bar);
    if (sorted.back() == bar) continue;
    dates[order[i]].refuse(std::format(
        "is also on line {}, with other prices; export one symbol, with its times in full and in UTC",
        dates[order[i - 1]].line));
  }
  return sorted;
}

std::vector<Bar> parse(std::string_view bytes) {
  if (bytes.size() > most_bytes)
    throw std::runtime_error(std::format("it is over {} MiB; export fewer bars", most_mebibytes));
  const std::string text = text_of(bytes);
  if (text.find('\0') != std::string::npos)
    throw std::runtime_error("it is not text; unpack an archive, and save a workbook as CSV UTF-8");
  const char separator = find_separator(text);
  std::vector<Row> rows = split_rows(text, separator, most_rows + 1);
  if (rows.size() > most_rows)
    throw std::runtime_error(std::format("it has over {} rows; export fewer bars", most_rows));
  const Columns columns = find_columns(rows);
  rows = priced_rows(std::move(rows), columns);

  const std::vector<Cell> dates = date_cells(rows, columns);
  const std::vector<BarTime> times = read_times(dates);
  const char decimal = decimal_mark(rows, columns, separator);
  std::vector<Bar> bars;
  bars.reserve(rows.size());
  for (const Row& row : rows) {
    bars.push_back({times[bars.size()], price_in(row, columns.high, decimal),
                    price_in(row, columns.low, decimal), price_in(row, columns.close, decimal)});
  }
  if (columns.assumed_open) check_assumed_order(rows, bars, *columns.assumed_open, decimal);
  for (std::size_t i = 0; i < bars.size(); ++i) {
    if (bars[i].high < bars[i].low)
      Cell{rows[i].line, std::string(rows[i][columns.high])}.refuse(
          "is a high below its low; correct or remove the line");
  }
  return in_order(bars, dates);
}

}  // namespace
}  // namespace prices

std::vector<Bar> parse_prices(std::string_view bytes) { return prices::parse(bytes); }

std::vector<Bar> read_prices(const std::filesystem::path& path) {
  try {
    std::ifstream file(path, std::ios::binary);
    std::string bytes(prices::most_bytes + 1, '\0');
    file.read(bytes.data(), std::ssize(bytes));
    if (!file.is_open() || file.bad()) throw std::runtime_error(std::strerror(errno));
    bytes.resize(file.gcount());
    return parse_prices(bytes);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(std::format("cannot read prices from {}: {}", path.string(), error.what()));
  }
}

std::string summary_of(const std::vector<Bar>& bars) {
  double closes = 0;
  double ranges = 0;
  for (const Bar& bar : bars) {
    closes += bar.close;
    ranges += bar.high - bar.low;
  }
  const auto count = static_cast<double>(bars.size());
  const auto when = [](const Bar& bar) { return std::chrono::floor<std::chrono::seconds>(bar.time); };
  return std::format(
      "{} bars from {:%F %T} to {:%F %T}; last close {:.8g}, mean close {:.8g}, mean range {:.6g}",
      bars.size(), when(bars.front()), when(bars.back()), bars.back().close, closes / count, ranges / count);
}

}  // namespace loom
