#include "publisher/capture/algebra.hpp"

#include <algorithm>
#include <numeric>

#include "schema/error.hpp"
#include "schema/limits.hpp"

namespace loom {
namespace {

std::uint32_t narrow(std::int64_t count) { return static_cast<std::uint32_t>(count); }

/// The one stride that walks these dimensions in order, if there is one.
std::optional<std::int64_t> single_stride(std::span<const std::int64_t> shape,
                                          std::span<const std::int64_t> strides) {
  std::optional<std::int64_t> step;
  std::int64_t covered = 1;
  for (std::size_t d = shape.size(); d-- > 0; covered *= shape[d]) {
    if (shape[d] == 1) continue;
    if (!step) step = strides[d];
    if (strides[d] != *step * covered) return {};
  }
  return step.value_or(0);
}

}  // namespace

Value Algebra::whole(NodeId node) {
  const Shape shape{graph[node].rows, graph[node].width};
  return {this, std::make_shared<const Memory>(Memory{{}, node}), 0, shape, contiguous_strides(shape)};
}

Value Algebra::input(std::int64_t rows, std::int64_t width) {
  const Value first_row = whole(graph.input(narrow(width)));
  std::vector<Cell> cells = first_row.cells();
  cells.resize(rows * width);
  return first_row.with({rows, width}, std::move(cells));
}

Value Algebra::leaf(const loom_leaf& leaf) {
  if (std::cmp_greater(leaf.count, limits::weights))
    fail(Fault::TooLarge, "a tensor has {} weights; the limit is {}", leaf.count, limits::weights);
  const NodeId node = graph.weights(1, narrow(leaf.count));
  leaves[node] = leaf;
  return whole(node).select(0, 0);
}

Value Algebra::constants(std::span<const double> values) {
  const NodeId node = graph.weights(1, narrow(std::ssize(values)));
  std::ranges::transform(values, std::back_inserter(constant_values[node]),
                         [](double value) { return static_cast<float>(value); });
  return whole(node).select(0, 0);
}

Value Algebra::counting(std::int64_t count) {
  std::vector<double> values(count);
  std::iota(values.begin(), values.end(), 0);
  return constants(values);
}

Value Algebra::constant(double value) { return constants({&value, 1}).select(0, 0); }

Algebra::Kind Algebra::kind_of(std::span<const Cell> cells) const {
  bool own = false;
  bool foreign = false;
  for (const Cell& cell : cells) {
    foreign = foreign || cell.node == Cell::foreign;
    own = own || (cell.node != Cell::foreign && graph[cell.node].varies);
  }
  if (own && foreign)
    fail(Fault::Unsupported,
         "it mixes values across the batch, so a point's output would depend on other points");
  return own ? Kind::own : foreign ? Kind::foreign : Kind::uniform;
}

bool Algebra::is_uniform(const Value& value) const {
  if (value.count() == 0) return true;
  if (value.memory->cells.empty()) return !graph[value.memory->whole].varies;
  return std::ranges::none_of(
      value.cells(), [&](const Cell& cell) { return cell.node == Cell::foreign || graph[cell.node].varies; });
}

NodeId Algebra::strided(NodeId node, std::int64_t rows, std::int64_t width, std::int64_t offset,
                        std::int64_t row_step, std::int64_t column_step) {
  const bool same = narrow(rows) == graph[node].rows && narrow(width) == graph[node].width && offset == 0 &&
                    (rows == 1 || row_step == width) && (width == 1 || column_step == 1);
  return same ? node
              : graph.strided(node, narrow(rows), narrow(width), narrow(offset), narrow(row_step),
                              narrow(column_step));
}

NodeId Algebra::gather(std::span<const Cell> cells) {
  const Cell first = cells.front();
  const std::int64_t step = cells.size() > 1 ? std::int64_t{cells[1].index} - first.index : 1;
  bool even = step >= 0;
  for (std::int64_t i = 0; even && i < std::ssize(cells); ++i)
    even = cells[i] == Cell{first.node, narrow(first.index + i * step)};
  if (even && !graph[first.node].varies)
    return strided(first.node, 1, std::ssize(cells), first.index, 0, step);
  if (even && step == 1 && cells.size() == graph[first.node].width) return first.node;

  std::vector<NodeId> args;
  std::map<NodeId, std::uint32_t> starts;
  std::vector<std::uint32_t> indices;
  std::size_t total = 0;
  for (const Cell& cell : cells) {
    const auto [start, is_new] = starts.try_emplace(cell.node, total);
    if (is_new) {
      args.push_back(cell.node);
      total += graph[cell.node].size();
    }
    indices.push_back(start->second + cell.index);
  }
  return graph.gather(std::move(args), std::move(indices));
}

NodeId Algebra::row_of(std::span<const Cell> cells) {
  // Uniform cells first go into a node of their own, so that a kernel is not handed a whole matrix for a few.
  std::vector<Cell> uniform;
  std::ranges::copy_if(cells, std::back_inserter(uniform),
                       [&](const Cell& cell) { return !graph[cell.node].varies; });
  if (uniform.empty() || uniform.size() == cells.size()) return gather(cells);
  Cell next{gather(uniform), 0};
  std::vector<Cell> compact(cells.begin(), cells.end());
  for (Cell& cell : compact) {
    if (!graph[cell.node].varies) cell = {next.node, next.index++};
  }
  return gather(compact);
}

NodeId Algebra::matrix_of(const Value& value, std::size_t dims, bool may_broadcast) {
  const std::size_t split = value.shape.size() - dims;
  const std::span shape(value.shape);
  const std::span strides(value.strides);
  const std::int64_t rows = element_count(shape.first(split));
  const std::int64_t width = element_count(shape.last(dims));
  const auto row_step = single_stride(shape.first(split), strides.first(split));
  const auto column_step = single_stride(shape.last(dims), strides.last(dims));
  if (!value.memory->cells.empty() || !row_step || !column_step)
    return strided(gather(value.cells()), rows, width, 0, width, 1);
  return strided(value.memory->whole, may_broadcast && *row_step == 0 ? 1 : rows,
                 may_broadcast && *column_step == 0 ? 1 : width, value.offset, *row_step, *column_step);
}

Value Algebra::map(Op op, std::vector<Value> args) {
  Shape shape;
  for (const Value& arg : args) shape = broadcast(shape, arg.shape);
  const bool uniform = std::ranges::all_of(args, [&](const Value& arg) { return is_uniform(arg); });
  for (Value& arg : args) arg = arg.expand(shape);
  if (args[0].count() == 0) return args[0];

  if (!uniform) return map_cells(op, args);

  std::vector<NodeId> nodes;
  nodes.reserve(args.size());
  for (const Value& arg : args) nodes.push_back(matrix_of(arg, std::min<std::size_t>(1, shape.size()), true));
  const std::int64_t width = shape.empty() ? 1 : shape.back();
  return whole(graph.apply(op, nodes)).expand({args[0].count() / width, width}).reshape(shape);
}

Value Algebra::map_cells(Op op, const std::vector<Value>& args) {
  // One node for the elements of the first row, and one for any that are uniform.
  std::vector<std::vector<Cell>> cells;
  cells.reserve(args.size());
  for (const Value& arg : args) cells.push_back(arg.cells());
  std::map<Kind, std::vector<std::size_t>> places;
  std::vector<Cell> picked(args.size());
  for (std::size_t i = 0; i < cells[0].size(); ++i) {
    for (std::size_t a = 0; a < args.size(); ++a) picked[a] = cells[a][i];
    if (const Kind kind = kind_of(picked); kind != Kind::foreign) places[kind].push_back(i);
  }
  std::vector<Cell> result(cells[0].size());
  for (const auto& [kind, members] : places) {
    std::vector<NodeId> nodes;
    for (const auto& of_arg : cells) {
      picked.clear();
      for (const std::size_t i : members) picked.push_back(of_arg[i]);
      if (std::ranges::count(picked, picked[0]) == std::ssize(picked)) picked.resize(1);
      nodes.push_back(row_of(picked));
    }
    const NodeId node = graph.apply(op, nodes);
    for (std::uint32_t k = 0; k < members.size(); ++k)
      result[members[k]] = {node, graph[node].width == 1 ? 0 : k};
  }
  return args[0].with(args[0].shape, std::move(result));
}

template <class Make>
std::vector<Cell> Algebra::each_run(std::span<const Cell> cells, std::size_t length, std::uint32_t width,
                                    Make make) {
  std::vector<Cell> result;
  for (std::size_t start = 0; start < cells.size(); start += length) {
    const auto run = cells.subspan(start, length);
    const NodeId node = kind_of(run) == Kind::foreign ? Cell::foreign : make(row_of(run));
    for (std::uint32_t i = 0; i < width; ++i) result.push_back({node, i});
  }
  return result;
}

Value Algebra::reduce(Op op, const Value& x, std::size_t dims) {
  const Shape kept(x.shape.begin(), x.shape.end() - static_cast<std::ptrdiff_t>(dims));
  if (x.count() == 0) fail(Fault::Unsupported, "it reduces an empty tensor");
  if (is_uniform(x)) return whole(graph.apply(op, {matrix_of(x, dims)})).reshape(kept);

  const std::int64_t runs = element_count(kept);
  const std::int64_t length = x.count() / runs;
  if (length > runs / LOOM_TRACE_ROWS && length > 1) {
    return x.with(kept, each_run(x.cells(), length, 1, [&](NodeId row) { return graph.apply(op, {row}); }));
  }
  // Many short runs, such as distances to centres, take fewer nodes side by side.
  const Value table = x.reshape({runs, length});
  Value total = table.select(1, 0);
  for (std::int64_t i = 1; i < length; ++i) total = map(describe(op).fold, {total, table.select(1, i)});
  return total.reshape(kept);
}

Value Algebra::linear(const Value& x, const Value& weights, const std::optional<Value>& bias) {
  std::vector<NodeId> args{0, matrix_of(weights, 1)};
  if (bias) args.push_back(matrix_of(bias->expand({weights.size(0)}), 1));
  const auto multiply = [&](NodeId rows) {
    args[0] = rows;
    return graph.apply(Op::Linear, args);
  };
  if (is_uniform(x)) return whole(multiply(matrix_of(x, 1)));
  return x.with({x.size(0), weights.size(0)},
                each_run(x.cells(), x.size(1), narrow(weights.size(0)), multiply));
}

Value Algebra::matmul(const Value& a, const Value& b, const std::optional<Value>& bias) {
  if (a.rank() != 2 || b.rank() != 2 || a.size(1) != b.size(0)) {
    fail(Fault::Invalid, "it multiplies {} values by weights for {}; check the number of inputs", a.size(-1),
         b.size(0));
  }
  if (a.count() == 0 || b.count() == 0) fail(Fault::Unsupported, "it multiplies an empty tensor");
  const Value columns = b.move_dim(1, 0);
  if (is_uniform(b) && (!bias || (bias->rank() <= 1 && is_uniform(*bias)))) return linear(a, columns, bias);
  const Value product = is_uniform(b)   ? linear(a, columns, {})
                        : is_uniform(a) ? linear(columns, a, {}).move_dim(1, 0)
                                        : reduce(Op::Sum, map(Op::Mul, {a.unsqueeze(1), columns}), 1);
  return bias ? map(Op::Add, {product, *bias}) : product;
}

}  // namespace loom
