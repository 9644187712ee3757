#include "kernels/tensor_roles.hpp"

#include <algorithm>
#include <array>
#include <numbers>

namespace loom {
namespace {

constexpr std::array half_activations{HalfActivation{Op::Relu, "activate_relu", 1},
                                      HalfActivation{Op::Tanh, "activate_tanh", 1},
                                      HalfActivation{Op::Sigmoid, "activate_sigmoid", 0.5},
                                      HalfActivation{Op::Sin, "activate_sin", std::numbers::inv_pi}};

const HalfActivation* half_activation(const Graph& plan, const Node& node) {
  const auto* found = std::ranges::find(half_activations, node.op, &HalfActivation::op);
  if (found == half_activations.end()) return nullptr;
  const Node& sums = plan[node.args[0]];
  // The sines of a plane go round too many times for half precision.
  const bool suits = sums.op == Op::Linear || (sums.op == Op::Input && node.op != Op::Sin);
  return suits ? found : nullptr;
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

/// Products and reductions are written in graph order, and any other node with the first that needs it.
void mark_lingering(const Graph& plan, std::vector<TensorRole>& roles) {
  constexpr std::uint32_t wide = 64;
  std::vector<NodeId> first_read(plan.size(), plan.size());
  std::vector<NodeId> last_read(plan.size());
  for (NodeId id = plan.size(); id-- > 0;) {
    const Node& node = plan[id];
    if (!node.varies) continue;
    const bool sums = node.kind() == OpKind::linear || node.kind() == OpKind::reduce;
    const NodeId written = sums ? id : first_read[id];
    // A Gather only points at its sources.
    const NodeId needed_until = node.op == Op::Gather ? std::max(written, last_read[id]) : written;
    for (const NodeId arg : node.args) {
      first_read[arg] = std::min(first_read[arg], written);
      last_read[arg] = std::max(last_read[arg], needed_until);
    }
    roles[id].lingers = node.width > wide && first_read[id] < last_read[id];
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
