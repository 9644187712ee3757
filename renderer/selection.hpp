#pragma once

#include "renderer/receiving/streams.hpp"

namespace loom {

/// Which stream and view the user has chosen. Until they choose a stream, the newest run is shown.
class Selection {
 public:
  explicit Selection(View view) : view_(view) {}

  [[nodiscard]] std::optional<Run> run(const Streams& streams) const;
  /// View::Auto leaves it to each network.
  [[nodiscard]] View view() const { return view_; }

  /// In the order of their names.
  void next_stream(const Streams& streams);
  /// Among those that fit the shown network.
  void next_view(const Streams& streams);

 private:
  std::string stream_;
  View view_;
};

}  // namespace loom
