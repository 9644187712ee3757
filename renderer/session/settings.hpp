#pragma once

#include <filesystem>

#include "renderer/session/look.hpp"
#include "renderer/views/budget.hpp"

namespace loom {

/// In the window system's units, and as it is when not maximised.
struct Placement {
  std::optional<std::array<int, 2>> position = {};
  std::optional<Size> size = {};
  bool maximised = false;
  bool operator==(const Placement&) const = default;
};

struct Panels {
  bool streams = true;
  bool inspector = true;
  bool plots = true;
  bool grid = false;
  /// Nothing but the picture and the status bar.
  bool bare = false;
  bool log_scale = true;
  /// Of the interface, on top of the display's own scale.
  double zoom = 1;
  bool operator==(const Panels&) const = default;
};

inline constexpr Range interface_zooms{0.5, 3};

/// What a window remembers between starts.
struct Settings {
  Placement window;
  Panels panels;
  /// The name that the user chose, if any.
  std::string stream;
  /// By the stream's name. The grid's has the empty name.
  std::map<std::string, Look> looks;
  double budget = Budget::default_share;
  bool operator==(const Settings&) const = default;
};

/// Keeps the settings of the windows of one endpoint. Failures are logged, since none of this is the user's
/// data.
class SettingsFile {
 public:
  explicit SettingsFile(std::string_view endpoint);

  /// The defaults, if there is no usable file.
  [[nodiscard]] const Settings& saved() const { return saved_; }
  /// Writes changes, no more than twice a second unless `now` is max(). Returns when it is next due.
  Clock::time_point save(const Settings& settings, Clock::time_point now);

 private:
  std::filesystem::path path_;
  Settings saved_;
  Clock::time_point next_write_;
  bool warned_ = false;
};

}  // namespace loom
