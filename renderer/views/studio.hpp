#pragma once

#include "renderer/views/painter.hpp"

namespace loom {

/// What all the painters on one device share.
struct Studio {
  /// See Compiler for `only` and `on_built`.
  Studio(
      Compute chosen, std::optional<Backend> only, std::function<void()> on_built = [] {})
      : compute(std::move(chosen)),
        views(build_views(compute)),
        compiler(compute, only, std::move(on_built)) {}

  Painter painter() { return {compute, views, compiler}; }

  Compute compute;
  cl::Program views;
  Compiler compiler;
};

}  // namespace loom
