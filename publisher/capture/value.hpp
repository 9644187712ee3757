// Tensors whose elements are places in a graph.
//
// Only the first row of the batch is followed. Elements that depend on any other row are "foreign", and
// an op that joins a foreign element with one of the first row mixes across the batch. That holds
// wherever reshapes and transposes have put the batch dimension, so no rule needs to know where it is.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "schema/graph.hpp"

namespace loom {

using Shape = std::vector<std::int64_t>;

std::int64_t element_count(std::span<const std::int64_t> shape);
Shape contiguous_strides(const Shape& shape);
Shape broadcast(const Shape& a, const Shape& b);

struct Cell {
  static constexpr NodeId foreign = UINT32_MAX;
  NodeId node = foreign;
  std::uint32_t index = 0;
  bool operator==(const Cell&) const = default;
};

/// What each address of a storage holds.
struct Memory {
  /// If empty, address i is element i of `whole`, which spares large weights a cell each.
  std::vector<Cell> cells;
  NodeId whole = 0;
  [[nodiscard]] Cell at(std::int64_t address) const {
    return cells.empty() ? Cell{whole, static_cast<std::uint32_t>(address)} : cells[address];
  }
};

class Algebra;

/// A strided view of a memory. Dimensions may be negative, as in PyTorch.
struct Value {
  Algebra* algebra = nullptr;
  std::shared_ptr<const Memory> memory;
  std::int64_t offset = 0;
  Shape shape;
  Shape strides;

  [[nodiscard]] std::int64_t rank() const { return std::ssize(shape); }
  [[nodiscard]] std::int64_t count() const { return element_count(shape); }
  /// Throws if there is no such dimension.
  [[nodiscard]] std::size_t axis(std::int64_t dim) const;
  [[nodiscard]] std::int64_t size(std::int64_t dim) const { return shape[axis(dim)]; }

  /// In row-major order.
  [[nodiscard]] std::vector<std::int64_t> addresses() const;
  [[nodiscard]] std::vector<Cell> cells() const;
  /// A contiguous value of the same algebra.
  [[nodiscard]] Value with(Shape new_shape, std::vector<Cell> new_cells) const;

  [[nodiscard]] Value expand(const Shape& to) const;
  [[nodiscard]] Value reshape(Shape to) const;
  [[nodiscard]] Value narrow(std::int64_t dim, std::int64_t start, std::int64_t length) const;
  [[nodiscard]] Value select(std::int64_t dim, std::int64_t index) const;
  [[nodiscard]] Value unsqueeze(std::int64_t dim) const;
  [[nodiscard]] Value move_dim(std::int64_t from, std::int64_t to) const;
  /// The given places along a dimension.
  [[nodiscard]] Value take(std::int64_t dim, std::span<const std::int64_t> places) const;
};

Value concatenate(std::span<const Value> parts, std::int64_t dim);

}  // namespace loom
