#pragma once

#include "renderer/views/compiler.hpp"
#include "renderer/views/scalar_colours.hpp"

namespace loom {

/// A finished picture, and how it came about.
struct Painting {
  Scene scene;
  Backend backend = Backend::portable;
  /// The network kernel's time on the device.
  double kernel_ms = 0;
  /// Of the scalar view.
  Range range = {};
};

/// Turns one scene at a time into pixels on the device, in steps short enough to keep a window alive.
class Painter {
 public:
  Painter(const Compute& compute, const cl::Program& views);

  /// Drops any unfinished picture. Unless `exact`, the fast kernel serves if its samples match float32's.
  void begin(Scene scene, const Compiled& compiled, bool exact);
  /// Returns the painting once it is whole.
  std::optional<Painting> advance();
  void cancel() { evaluator_ = nullptr; }
  [[nodiscard]] bool busy() const { return evaluator_ != nullptr; }

  /// RGBA8, top row first, or the float planes of a raw scene. Whole only between advance() and begin().
  [[nodiscard]] const cl::Buffer& result() const { return result_; }

 private:
  void load(const Compiled& compiled, bool with_fast);
  bool fast_is_faithful();

  Compute compute_;
  ScalarColours scalar_colours_;
  std::optional<Evaluator> exact_;
  std::optional<Evaluator> fast_;
  /// What the evaluators hold, and whether the fast one passed its check for that.
  Scene loaded_;
  bool fast_passed_ = false;

  Evaluator* evaluator_ = nullptr;
  Painting painting_;
  Frame frame_;
  cl::Buffer field_;
  cl::Buffer result_;
};

}  // namespace loom
