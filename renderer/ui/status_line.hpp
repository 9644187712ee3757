#pragma once

#include <array>

#include "renderer/receiving/streams.hpp"
#include "renderer/views/painter.hpp"

namespace loom {

enum class Tone : std::uint8_t { quiet, plain, good, warning, bad };

struct Phrase {
  std::string text;
  Tone tone = Tone::plain;
  bool operator==(const Phrase&) const = default;
};

/// All the text in the window. It is drawn again only when this changes.
struct StatusText {
  /// The stream, then the device.
  std::array<std::vector<Phrase>, 2> lines;
  /// Over the picture.
  std::vector<Phrase> notices;
  bool operator==(const StatusText&) const = default;
};

struct StatusFacts {
  std::string device;
  bool sharing = false;
  /// Empty for the default, which users need not type.
  std::string endpoint;
  /// The picture on the screen, and its run as last known.
  std::optional<Painting> shown;
  std::optional<Run> run;
  std::size_t streams = 0;
  bool compiling = false;
  std::string problem;
};

StatusText status_text(const StatusFacts& facts, Clock::time_point now);

/// When the age of something published then next reads differently.
Clock::time_point next_age_change(Clock::time_point published, Clock::time_point now);

}  // namespace loom
