#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace loom {

struct DemoOptions {
  /// image, spiral or loom.
  std::string name = "image";
  std::string endpoint;
  /// For the image demo.
  std::string picture;
  /// Without a number it trains until it is stopped.
  std::optional<std::int64_t> steps;
};

void run_demo(const DemoOptions& options);

}  // namespace loom
