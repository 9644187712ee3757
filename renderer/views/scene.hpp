#pragma once

#include <map>

#include "kernels/kernel.hpp"
#include "renderer/views/palettes.hpp"
#include "renderer/views/range.hpp"
#include "schema/notes.hpp"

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

/// Which part of a network's inputs is shown.
struct Viewport {
  /// The inputs that run to the right and upwards.
  std::array<std::uint32_t, 2> axes{0, 1};
  /// Of the axes, where they are not the inputs' own ranges.
  std::array<std::optional<Range>, 2> ranges = {};
  /// Of the inputs that are not at their base.
  std::map<std::uint32_t, double> values = {};
  bool operator==(const Viewport&) const = default;
};

struct Style {
  std::uint32_t output = 0;
  Palette palette = Palette::automatic;
  bool contours = false;
  /// Of the colours, the heights or the curves, where it is fixed.
  std::optional<Range> range = {};
  /// Of the neurons view, and the unit that fills it, if one does.
  std::uint32_t layer = 0;
  std::optional<std::uint32_t> unit = {};
  bool operator==(const Style&) const = default;
};

/// All that decides a picture.
struct Scene {
  std::shared_ptr<const Snapshot> snapshot;
  /// View::Auto stands for no colours at all: the raw field of every output.
  View view = View::Auto;
  /// Of the surface view, in vertices.
  Size size;
  double phase = 0;
  Viewport viewport = {};
  Style style = {};
  /// For the target and error views, and the curve view if there is one.
  std::shared_ptr<const Array> target = {};
  /// For the change view.
  std::shared_ptr<const Snapshot> pinned = {};

  [[nodiscard]] const Network& network() const { return *snapshot->network; }
  /// Whether values run upwards, in place of a second input.
  [[nodiscard]] bool plots_curves() const;
  [[nodiscard]] bool shows_all_units() const { return view == View::Neurons && !style.unit; }
  /// Whether the target view has the colours of the rgb view, and not of the scalar one.
  [[nodiscard]] bool target_is_colour() const;
  /// Whether colours, heights or curves stand for values in a range.
  [[nodiscard]] bool has_range() const;
  [[nodiscard]] Palette palette() const;

  /// 1 or 2.
  [[nodiscard]] std::size_t axis_count() const;
  [[nodiscard]] Range axis_range(std::size_t axis) const;
  [[nodiscard]] bool is_slider(std::uint32_t input) const;
  /// Of an input while it is not an axis.
  [[nodiscard]] double value_of(std::uint32_t input) const;
  [[nodiscard]] Slice slice() const;
  /// The evaluation that the view needs. For the neurons view, that is of a part of the network.
  [[nodiscard]] Frame frame() const;
  bool operator==(const Scene&) const = default;
};

/// Whether the colours of two scenes stand for the same quantity.
bool same_subject(const Scene& a, const Scene& b);

inline constexpr double phase_per_second = 1.8;
/// The curve view draws outputs in pages of this many.
inline constexpr std::uint32_t curves_at_once = 10;

}  // namespace loom
