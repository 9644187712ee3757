// Separated values, before any of them has a meaning.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace loom::prices {

struct Row {
  /// From 1.
  std::size_t line = 0;
  /// Trimmed and unquoted, with no empty ones at the end.
  std::vector<std::string_view> cells = {};

  [[nodiscard]] std::string_view operator[](std::size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }
};

struct Cell {
  std::size_t line = 0;
  std::string text;

  /// Throws "line 3: 'text' " and the problem.
  [[noreturn]] void refuse(std::string_view problem) const;
};

/// The first `most` rows that are not empty. They point into `text`.
std::vector<Row> split_rows(std::string_view text, char separator, std::size_t most);

/// Its ASCII letters in lower case, so that "<CLOSE>" is "close", and a name is the same in any code page.
std::string letters_of(std::string_view text);

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
inline bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

}  // namespace loom::prices
