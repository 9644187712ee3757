#include "kernels/plan.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace loom {
namespace {

class Folder {
 public:
  explicit Folder(const Graph& source) : source_(source), uses_(source.uses()), moved_(source.size()) {}

  Graph fold() {
    // The source's weights come first and in order, so a snapshot's array serves unchanged.
    std::uint32_t inputs = 1;
    for (NodeId id = 0; id < source_.size(); ++id) {
      if (source_[id].op == Op::Weights) moved_[id] = out_.add(source_[id]);
      if (source_[id].op == Op::Input) inputs = source_[id].width;
    }
    zero_ = out_.weights(1, 1);
    slice_ = {out_.weights(1, inputs), out_.weights(1, inputs), out_.weights(1, inputs)};

    for (NodeId id = 0; id < source_.size(); ++id) {
      if (source_[id].op != Op::Weights) moved_[id] = rewrite(source_[id]);
    }
    NodeId output = moved_.back();
    if (!out_[output].varies) output = plane(out_[output].width, {zero_, zero_, output});

    std::vector<bool> keep = out_.needed_by(output);
    std::fill_n(keep.begin(), slice_.back() + 1, true);
    return out_.subset(keep);
  }

 private:
  using Parts = std::array<NodeId, 3>;
  static constexpr std::size_t origin = 2;

  NodeId rewrite(const Node& original) {
    if (original.op == Op::Input) return plane(original.width, slice_);
    Node node = original;
    for (NodeId& arg : node.args) arg = moved_[arg];
    if (node.varies && stays_affine(node)) return fold_into_plane(node);
    if (const auto side = foldable_linear(original, node)) return fold_into_linear(node, *side);
    return out_.add(std::move(node));
  }

  NodeId plane(std::uint32_t width, const Parts& parts) {
    std::vector<NodeId> args;
    for (const NodeId part : parts) args.push_back(widen(part, width));
    return out_.input(width, std::move(args));
  }

  NodeId widen(NodeId vector, std::uint32_t width) {
    return out_[vector].width == width ? vector : out_.strided(vector, 1, width, 0, 0, 0);
  }

  [[nodiscard]] bool stays_affine(const Node& node) const {
    const auto varies = [&](NodeId id) { return out_[id].varies; };
    if (std::ranges::any_of(node.args, [&](NodeId id) { return varies(id) && out_[id].op != Op::Input; }))
      return false;
    switch (node.op) {
      case Op::Linear:
      case Op::Gather:
      case Op::Sum:
      case Op::Add:
      case Op::Sub: return true;
      case Op::Mul: return !varies(node.args[0]) || !varies(node.args[1]);
      case Op::Div: return !varies(node.args[1]);
      default: return false;
    }
  }

  /// Applies the node to each of the plane's three vectors. What is added counts only for the origin.
  NodeId fold_into_plane(const Node& node) {
    const bool constants_are_terms = node.op == Op::Add || node.op == Op::Sub || node.op == Op::Gather;
    Parts parts{};
    for (std::size_t part = 0; part < parts.size(); ++part) {
      Node applied = node;
      if (node.op == Op::Linear && part != origin) applied.args.resize(2);
      for (NodeId& arg : applied.args) {
        if (out_[arg].varies) {
          arg = out_[arg].args[part];
        } else if (constants_are_terms && part != origin) {
          arg = out_.strided(zero_, out_[arg].rows, out_[arg].width, 0, 0, 0);
        }
      }
      parts[part] = out_.add(std::move(applied));
    }
    return plane(node.width, parts);
  }

  /// Which argument, if any, is a Linear node that this one only scales or shifts.
  [[nodiscard]] std::optional<std::size_t> foldable_linear(const Node& original, const Node& node) const {
    const bool commutes = node.op == Op::Add || node.op == Op::Mul;
    if (!node.varies || !(commutes || node.op == Op::Sub || node.op == Op::Div)) return {};
    const std::size_t side = out_[node.args[0]].varies ? 0 : 1;
    const Node& linear = out_[node.args[side]];
    if (linear.op != Op::Linear || linear.width != node.width || uses_[original.args[side]] != 1 ||
        out_[node.args[1 - side]].varies || (side == 1 && !commutes)) {
      return {};
    }
    return side;
  }

  NodeId fold_into_linear(const Node& node, std::size_t side) {
    std::vector<NodeId> args = out_[node.args[side]].args;
    const NodeId constant = node.args[1 - side];
    if (args.size() == 2) args.push_back(widen(zero_, node.width));
    if (node.op == Op::Mul || node.op == Op::Div) {
      args[1] = out_.apply(node.op, {args[1], out_.strided(constant, out_[constant].width, 1, 0, 1, 0)});
    }
    args[2] = out_.apply(node.op, {args[2], constant});
    return out_.apply(Op::Linear, std::move(args));
  }

  const Graph& source_;
  std::vector<std::uint32_t> uses_;
  std::vector<NodeId> moved_;
  Graph out_;
  NodeId zero_ = 0;
  Parts slice_{};
};

}  // namespace

std::vector<double> Slice::point(double u, double v) const {
  std::vector<double> result = origin;
  for (std::size_t i = 0; i < result.size(); ++i) result[i] += u * right[i] + v * up[i];
  return result;
}

Plan::Plan(const Graph& source) : graph_(Folder(source).fold()) {}

Reference Plan::constants(std::span<const float> weights, const Slice& slice) const {
  // A graph that ignores its input has room for just one.
  const auto inputs = static_cast<std::ptrdiff_t>((graph_.weight_count() - weights.size() - 1) / 3);
  std::vector<double> more{0};
  for (const auto* part : {&slice.right, &slice.up, &slice.origin})
    more.insert(more.end(), part->begin(), part->begin() + inputs);
  return {graph_, weights, more};
}

}  // namespace loom
