#include "renderer/views/scalar_colours.hpp"

#include <cmath>

namespace loom {

std::array<std::uint32_t, 256> scalar_palette() {
  // Nine evenly spaced colours of viridis (Smith and van der Walt, CC0).
  constexpr std::array<std::uint32_t, 9> stops{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                               0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
  std::array<std::uint32_t, 256> palette{};
  for (std::size_t i = 0; i < palette.size(); ++i) {
    const double place = static_cast<double>(i) * (stops.size() - 1) / (palette.size() - 1);
    const std::size_t stop = std::min(static_cast<std::size_t>(place), stops.size() - 2);
    palette[i] = 0xff000000;
    for (const int shift : {0, 8, 16}) {
      const double channel = std::lerp(stops[stop] >> shift & 255, stops[stop + 1] >> shift & 255,
                                       place - static_cast<double>(stop));
      palette[i] |= static_cast<std::uint32_t>(std::lround(channel)) << (16 - shift);
    }
  }
  return palette;
}

ScalarColours::ScalarColours(Compute compute, const cl::Program& views)
    : compute_(std::move(compute)),
      group_size_(compute_.device.traits.cpu ? 1 : 64),
      find_range_(views, "find_range"),
      colour_(views, "colour_scalar") {
  auto palette = scalar_palette();
  palette_ =
      cl::Buffer(compute_.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof(palette), palette.data());
}

Range ScalarColours::find_range(const cl::Buffer& field, Size size) {
  const std::size_t items = compute_.device.units * group_size_;
  compute_.fit(ranges_, items * sizeof(Range));
  find_range_.setArg(0, field);
  find_range_.setArg(1, static_cast<cl_uint>(size.pixels()));
  find_range_.setArg(2, cl_uint{compute_.device.traits.cpu ? 512U : 1U});
  find_range_.setArg(3, ranges_);
  compute_.queue.enqueueNDRangeKernel(find_range_, cl::NullRange, items, group_size_);
  Range range{INFINITY, -INFINITY};
  for (const Range& part : compute_.read<Range>(ranges_, items))
    range = {std::min(range.low, part.low), std::max(range.high, part.high)};
  return range.low <= range.high ? range : Range{};
}

Range ScalarColours::colour(const cl::Buffer& field, Size size, const cl::Buffer& pixels) {
  const Range range = find_range(field, size);
  const double span = double{range.high} - range.low;
  colour_.setArg(0, field);
  colour_.setArg(1, size.width);
  colour_.setArg(2, range.low);
  colour_.setArg(3, static_cast<float>(span > 0 ? 1 / span : 0));
  colour_.setArg(4, palette_);
  colour_.setArg(5, pixels);
  cl::Event done;
  compute_.queue.enqueueNDRangeKernel(colour_, cl::NullRange, size.height * group_size_, group_size_, nullptr,
                                      &done);
  compute_.wait(done);
  return range;
}

}  // namespace loom
