#include "renderer/views/colouring.hpp"

#include <algorithm>
#include <cfloat>

#include "renderer/views/target.hpp"
#include "schema/error.hpp"

namespace loom {
namespace {

/// Lines keep their look at any size.
float line_thickness(Size size) {
  return std::max(1.0F, static_cast<float>(std::min(size.width, size.height)) / 640);
}

}  // namespace

Tiles Tiles::fitting(std::uint32_t count, Size picture, double shape) {
  Tiles best;
  double widest = 0;
  for (std::uint32_t columns = 1; columns <= count; ++columns) {
    const Size room{picture.width / columns, picture.height / divide_up(count, columns)};
    const double width = std::min<double>(room.width, room.height * shape);
    if (width > widest) best.columns = columns;
    widest = std::max(widest, width);
  }
  const Size cell{static_cast<std::uint32_t>(widest), static_cast<std::uint32_t>(widest / shape)};
  if (cell.pixels() == 0)
    fail(Fault::Invalid, "{} tiles do not fit in {}x{} pixels", count, picture.width, picture.height);
  best.gap = std::min(cell.width, cell.height) < 6 ? 0 : std::clamp(cell.height / 24, 1U, 8U);
  best.tile = {cell.width - best.gap, cell.height - best.gap};
  best.left = (picture.width - best.columns * cell.width + best.gap) / 2;
  best.top = (picture.height - divide_up(count, best.columns) * cell.height + best.gap) / 2;
  best.picture_width = picture.width;
  return best;
}

cl::Program build_views(const Compute& compute) {
  return compute.build(views_source(compute.sharing, canvas_colour));
}

template <class... Args>
void Colouring::launch(const char* name, std::size_t groups, std::size_t layers, const Args&... args) {
  cl::Kernel& kernel = kernels_.try_emplace(name, views_, name).first->second;
  cl_uint index = 0;
  (kernel.setArg(index++, args), ...);
  compute_.queue.enqueueNDRangeKernel(kernel, cl::NullRange, {groups * group_size(), layers},
                                      {group_size(), 1});
}

template <class T>
cl::Buffer Colouring::upload(std::span<const T> values) const {
  return {compute_.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, values.size_bytes(),
          const_cast<T*>(values.data())};
}

cl::Buffer Colouring::scales_of(std::span<const Range> ranges) const {
  std::vector<float> scales;
  for (const Range& range : ranges) {
    for (const double part : {range.low, 1 / range.span()})
      scales.push_back(static_cast<float>(std::clamp<double>(part, -FLT_MAX, FLT_MAX)));
  }
  return upload<float>(scales);
}

const cl::Buffer& Colouring::palette_buffer(Palette palette) {
  cl::Buffer& buffer = palettes_[palette];
  if (buffer() == nullptr) buffer = upload<std::uint32_t>(palette_colours(palette));
  return buffer;
}

std::vector<Range> Colouring::ranges(const cl::Buffer& field, std::size_t count, std::size_t parts) {
  const std::size_t groups = divide_up(compute_.device.units, parts);
  const std::size_t items = groups * group_size();
  compute_.fit(ranges_, parts * items * sizeof(cl_float2));
  launch("find_range", groups, parts, field, static_cast<cl_uint>(count),
         cl_uint{compute_.device.traits.cpu ? 512U : 1U}, ranges_);
  const auto found = compute_.read<std::array<float, 2>>(ranges_, parts * items);
  std::vector<Range> result(parts, no_values);
  for (std::size_t i = 0; i < found.size(); ++i) {
    Range& range = result[i / items];
    range = range.with({found[i][0], found[i][1]});
  }
  return result;
}

void Colouring::subtract(const cl::Buffer& field, const cl::Buffer& other, Size size) {
  launch("subtract", size.height, 1, field, other, size.width);
}

void Colouring::sample_target(const Scene& scene, std::uint32_t channel, const cl::Buffer& field,
                              std::uint32_t plane, bool subtracts) {
  const Array& target = *scene.target;
  if (uploaded_.lock() != scene.target) target_ = upload<float>(target.values);
  uploaded_ = scene.target;

  const Frame frame = scene.frame();
  const auto cells = [&](double column, double row) {
    return target_place(scene, scene.slice().point((column - frame.middle_column) * 2 / frame.width,
                                                   (frame.middle_row - row) * 2 / frame.height));
  };
  const auto corner = cells(0, 0);
  const auto next = cells(1, 1);
  const cl_float4 place{{static_cast<float>(corner[0]), static_cast<float>(corner[1]),
                         static_cast<float>(next[0] - corner[0]), static_cast<float>(next[1] - corner[1])}};
  launch("sample_target", frame.height, 1, target_,
         cl_uint4{{target.columns, target.rows, target.channels, channel}}, place, frame.width, plane,
         static_cast<cl_int>(subtracts), field);
}

void Colouring::scalar(const cl::Buffer& field, Tiles tiles, std::span<const Range> ranges, Palette palette,
                       bool contours, const cl::Buffer& out) {
  launch("colour_scalar", tiles.tile.height, ranges.size(), field, tiles, scales_of(ranges),
         palette_buffer(palette), contours ? static_cast<float>(1 / contour_step(ranges[0])) : 0.0F,
         line_thickness(tiles.tile), out);
}

void Colouring::curves(const cl::Buffer& field, Tiles tiles, std::span<const Range> ranges,
                       std::span<const std::uint32_t> colours, std::uint32_t first_dashed,
                       const cl::Buffer& out) {
  // Down the columns of a whole picture, clearing would miss the cache at every pixel.
  const bool whole = tiles.tile.width == tiles.picture_width && ranges.size() == 1;
  if (whole)
    compute_.queue.enqueueFillBuffer(out, canvas_colour, std::size_t{tiles.top} * tiles.picture_width * 4,
                                     tiles.tile.pixels() * 4);
  launch("draw_curves", divide_up(tiles.tile.width, group_size()), ranges.size(), field, tiles,
         static_cast<cl_uint>(colours.size()), first_dashed, scales_of(ranges), upload(colours),
         2 * line_thickness(tiles.tile), static_cast<cl_int>(!whole), out);
}

void Colouring::rgb(const cl::Buffer& field, Size size, const cl::Buffer& out) {
  launch("colour_rgb", size.height, 1, field, size.width, out);
}

void Colouring::classes(const cl::Buffer& field, Size band, std::uint32_t planes, bool logits,
                        std::uint32_t first_row, const cl::Buffer& out) {
  std::vector<std::uint32_t> colours;
  for (std::size_t i = 0; i <= planes; ++i) colours.push_back(class_colour(i));
  launch("colour_classes", band.height, 1, field, band.width, planes, static_cast<cl_int>(logits), first_row,
         cl_float2{{class_strengths[0], class_strengths[1]}}, upload<std::uint32_t>(colours), out);
}

void Colouring::surface(const cl::Buffer& field, std::uint32_t side, Range range, Palette palette,
                        const cl::Buffer& vertices) {
  launch("surface_vertices", side, 1, field, side, scales_of({&range, 1}), palette_buffer(palette), vertices);
}

}  // namespace loom
