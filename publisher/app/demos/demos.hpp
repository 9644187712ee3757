#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace loom {

struct DemoOptions {
  /// image, spiral, loom, pinn or trading.
  std::string name = "image";
  std::string endpoint;
  /// For the image demo.
  std::string picture;
  /// For the trading demo.
  std::string prices;
  /// Without a number it trains until it is stopped, or runs out of prices.
  std::optional<std::int64_t> steps;
};

void run_demo(const DemoOptions& options);

}  // namespace loom
