#pragma once

#include <array>

#include "renderer/opencl/compute.hpp"
#include "renderer/views/scene.hpp"

namespace loom {

struct Range {
  float low = 0;
  float high = 0;
};

/// RGBA8, from dark violet through teal to yellow, rising steadily in lightness.
std::array<std::uint32_t, 256> scalar_palette();

/// The scalar view: spreads the palette over a field's finite values.
class ScalarColours {
 public:
  ScalarColours(Compute compute, const cl::Program& views);
  Range colour(const cl::Buffer& field, Size size, const cl::Buffer& pixels);

 private:
  Range find_range(const cl::Buffer& field, Size size);

  Compute compute_;
  std::size_t group_size_;
  cl::Kernel find_range_;
  cl::Kernel colour_;
  cl::Buffer ranges_;
  cl::Buffer palette_;
};

}  // namespace loom
