#pragma once

#include "kernels/kernel.hpp"

namespace loom {

struct Size {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  [[nodiscard]] std::size_t pixels() const { return std::size_t{width} * height; }
  bool operator==(const Size&) const = default;
};

/// Reads "WxH". Throws for anything else, or a size past the limit.
Size parse_size(std::string_view text);
void validate(Size size);

/// All that decides a picture.
struct Scene {
  std::shared_ptr<const Snapshot> snapshot;
  /// View::Auto stands for no colours at all: the raw field of every output.
  View view = View::Auto;
  Size size;
  double phase = 0;

  [[nodiscard]] Slice slice() const;
  [[nodiscard]] Frame frame() const;
  bool operator==(const Scene&) const = default;
};

}  // namespace loom
