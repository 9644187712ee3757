#pragma once

#include <map>
#include <optional>

#include "pixelloom/trace.h"
#include "publisher/capture/value.hpp"

namespace loom {

/// Adds to a graph the nodes for arithmetic on Values.
class Algebra {
 public:
  Value input(std::int64_t rows, std::int64_t width);
  /// One-dimensional.
  Value leaf(const loom_leaf& leaf);
  Value constants(std::span<const double> values);
  /// 0, 1, 2 and so on.
  Value counting(std::int64_t count);
  /// Of no dimensions.
  Value constant(double value);

  Value map(Op op, std::vector<Value> args);
  /// Folds the last `dims` dimensions away.
  Value reduce(Op op, const Value& x, std::size_t dims);
  /// [m, k] by [k, n], plus a bias that broadcasts.
  Value matmul(const Value& a, const Value& b, const std::optional<Value>& bias = {});

  enum class Kind : std::uint8_t { uniform, own, foreign };
  /// Throws if the cells mix the first row of the batch with others.
  [[nodiscard]] Kind kind_of(std::span<const Cell> cells) const;
  [[nodiscard]] bool is_uniform(const Value& value) const;
  /// A node of one row that holds the cells, of which none is foreign.
  NodeId row_of(std::span<const Cell> cells);

  Graph graph;
  /// What each Weights node holds.
  std::map<NodeId, loom_leaf> leaves;
  std::map<NodeId, std::vector<float>> constant_values;

 private:
  Value whole(NodeId node);
  /// For arguments of one shape.
  Value map_cells(Op op, const std::vector<Value>& args);
  NodeId gather(std::span<const Cell> cells);
  NodeId strided(NodeId node, std::int64_t rows, std::int64_t width, std::int64_t offset,
                 std::int64_t row_step, std::int64_t column_step);
  /// A uniform value as a matrix whose columns are its last `dims` dimensions. If `may_broadcast`,
  /// repeated rows or columns are left out.
  NodeId matrix_of(const Value& value, std::size_t dims, bool may_broadcast = false);
  /// Replaces each run of `length` cells with `width` results, by `make` from the run's node.
  template <class Make>
  std::vector<Cell> each_run(std::span<const Cell> cells, std::size_t length, std::uint32_t width, Make make);
  Value linear(const Value& x, const Value& weights, const std::optional<Value>& bias);
};

}  // namespace loom
