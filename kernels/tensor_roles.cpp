#include "kernels/tensor_roles.hpp"

#include <algorithm>
#include <array>
#include <numbers>
#include <set>

namespace loom {
namespace {

// Halves double the error of a trained tanh network, and a deep one has none to spare.
constexpr std::array half_activations{
    HalfActivation{.op = Op::Relu, .function = "activate_relu"},
    HalfActivation{.op = Op::Tanh, .function = "activate_tanh", .most_products = 5},
    HalfActivation{.op = Op::Sigmoid, .function = "activate_sigmoid", .scale = 0.5, .most_products = 5},
    HalfActivation{.op = Op::Sin, .function = "activate_sin", .scale = std::numbers::inv_pi}};

const HalfActivation* half_activation(const Graph& plan, const Node& node) {
  const auto* found = std::ranges::find(half_activations, node.op, &HalfActivation::op);
  if (found == half_activations.end()) return nullptr;
  const Node& sums = plan[node.args[0]];
  // The sines of a plane go round too many times for half precision.
  const bool suits = sums.op == Op::Linear || (sums.op == Op::Input && node.op != Op::Sin);
  const auto products = std::ranges::count_if(
      plan.nodes(), [](const Node& other) { return other.varies && other.op == Op::Linear; });
  return suits && products <= found->most_products ? found : nullptr;
}

void mark_halves(const Graph& plan, std::vector<TensorRole>& roles) {
  const std::vector<std::uint32_t> uses = plan.uses();
  for (const Node& product : plan.nodes()) {
    if (!product.varies || product.op != Op::Linear) continue;
    const Node& operand = plan[product.args[0]];
    for (const NodeId id : operand.op == Op::Gather ? operand.args : std::vector{product.args[0]}) {
      if (!plan[id].varies || plan[id].kind() != OpKind::elementwise || uses[plan[id].args[0]] != 1) continue;
      roles[id].in_halves = half_activation(plan, plan[id]);
      roles[plan[id].args[0]].half_sums = roles[id].in_halves != nullptr;
    }
  }
}

/// Products and reductions are steps, written in graph order. Any other node is written in the first step
/// that needs it, or in a last one after them all.
void mark_lingering(const Graph& plan, std::vector<TensorRole>& roles) {
  constexpr std::uint32_t wide = 64;
  std::vector<std::set<NodeId>> steps(plan.size());
  steps.back() = {plan.size()};
  std::set<NodeId> products;
  for (NodeId id = plan.size(); id-- > 0;) {
    const Node& node = plan[id];
    if (!node.varies) continue;
    const std::set<NodeId>& reads = steps[id];
    const bool is_step = node.kind() == OpKind::linear || node.kind() == OpKind::reduce;
    if (node.op == Op::Linear) products.insert(id);
    for (const NodeId arg : node.args) {
      steps[arg].insert(is_step ? id : *reads.begin());
      // A Gather only points at its sources.
      if (node.op == Op::Gather) steps[arg].insert(reads.begin(), reads.end());
    }
    roles[id].lingers = node.width > wide && reads.size() > 1;
    const auto next_product = products.lower_bound(*reads.begin());
    if (roles[id].lingers && next_product != products.end() && *next_product < *reads.rbegin())
      roles[id].last_step_before_product = *std::prev(reads.upper_bound(*next_product));
  }
}

}  // namespace

std::vector<TensorRole> tensor_roles(const Graph& plan) {
  std::vector<TensorRole> roles(plan.size());
  mark_halves(plan, roles);
  mark_lingering(plan, roles);
  return roles;
}

}  // namespace loom
