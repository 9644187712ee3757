// The keys. The help lists this same table.
#pragma once

#include "renderer/session/session.hpp"

namespace loom {

struct Press {
  Session& session;
  /// Which of the command's keys it was.
  std::size_t key;
  /// The range of the picture on the screen.
  Range shown;

  /// A pair of keys goes forwards and backwards.
  [[nodiscard]] int direction() const { return key % 2 == 0 ? 1 : -1; }
  [[nodiscard]] std::uint32_t cycled(std::size_t place, std::size_t count) const {
    return static_cast<std::uint32_t>((place + count + direction()) % count);
  }
};

struct Command {
  std::string_view section;
  /// A typed character, or a name such as "Shift+Tab".
  std::vector<std::string_view> keys;
  std::string_view description;
  void (*run)(const Press&);
  bool needs_run = true;
};

std::span<const Command> commands();
void press(Session& session, std::string_view key, Range shown = {});

/// In the order of their keys, 1 to 9 and 0.
inline constexpr std::array numbered_views{View::Scalar,  View::Rgb,     View::Classes, View::Curve,
                                           View::Surface, View::Neurons, View::Target,  View::Error,
                                           View::Change,  View::Loom};

}  // namespace loom
