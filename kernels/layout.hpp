#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

#include "schema/evaluate.hpp"

namespace loom {

constexpr std::uint32_t divide_up(std::size_t count, std::size_t unit) {
  return static_cast<std::uint32_t>((count + unit - 1) / unit);
}

/// How a plan's constants become the bytes that one kernel reads.
class WeightLayout {
 public:
  /// Reserves `count` values, which `fill(constants, values)` writes over zeros. Returns their byte offset.
  template <class T, class Fill>
  std::uint32_t add(std::size_t count, std::size_t alignment, const Fill& fill) {
    align(alignment);
    const std::uint32_t offset = size_;
    parts_.push_back({offset, [fill](const Reference& constants, std::byte* to) {
                        fill(constants, reinterpret_cast<T*>(to));
                      }});
    size_ += static_cast<std::uint32_t>(count * sizeof(T));
    return offset;
  }

  void align(std::size_t alignment) { size_ = divide_up(size_, alignment) * alignment; }

  void append(const WeightLayout& other) {
    for (const Part& part : other.parts_) parts_.push_back({size_ + part.offset, part.fill});
    size_ += other.size_;
  }

  [[nodiscard]] std::uint32_t size() const { return size_; }

  [[nodiscard]] std::vector<std::byte> pack(const Reference& constants) const {
    std::vector<std::byte> bytes(size_);
    for (const Part& part : parts_) part.fill(constants, &bytes[part.offset]);
    return bytes;
  }

 private:
  struct Part {
    std::uint32_t offset;
    std::function<void(const Reference&, std::byte*)> fill;
  };
  std::vector<Part> parts_;
  std::uint32_t size_ = 0;
};

}  // namespace loom
