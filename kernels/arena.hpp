#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

namespace loom {

/// Gives out runs of rows, first fit, so that values whose lives do not overlap share memory.
class Arena {
 public:
  std::uint32_t take(std::uint32_t count) {
    std::uint32_t start = 0;
    for (const auto& [first, taken] : taken_) {
      if (first - start >= count) break;
      start = first + taken;
    }
    taken_[start] = count;
    peak_ = std::max(peak_, start + count);
    return start;
  }

  void release(std::uint32_t start) { taken_.erase(start); }
  [[nodiscard]] std::uint32_t peak() const { return peak_; }

 private:
  std::map<std::uint32_t, std::uint32_t> taken_;
  std::uint32_t peak_ = 0;
};

}  // namespace loom
