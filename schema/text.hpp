#pragma once

#include <cctype>
#include <string>

namespace loom {

/// For names of our own and of formats, which are ASCII.
inline std::string lowercase(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

}  // namespace loom
