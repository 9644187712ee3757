// Writes network() for cl/tensor.cl. Products and reductions come in graph order; every other node is
// written one fragment at a time, when something first asks for that fragment.
#include <CL/cl_half.h>

#include <map>
#include <numeric>

#include "kernels/generators.hpp"
#include "kernels/products.hpp"
#include "kernels/tensor_tiling.hpp"

namespace loom {
namespace {

/// Fragments of a plane that one product makes.
constexpr std::uint32_t plane_fragments = 8;

/// A node and the number of one of its fragments.
using Fragment = std::pair<NodeId, std::uint32_t>;

/// The weights that give u * vectors[0] + v * vectors[1] + vectors[2] or, for one vector, just that
/// vector, on `count` fragments from `first` on. See point_part() in cl/fragments.cl for their order.
Products::Matrix point_matrix(const std::vector<NodeId>& vectors, std::uint32_t width, std::uint32_t first,
                              std::uint32_t count) {
  return [=](const Reference& constants, std::size_t, std::size_t inputs, float* to) {
    for (std::uint32_t n = 8 * first; n < 8 * (first + count); ++n, to += inputs) {
      for (std::size_t i = 0; i < vectors.size(); ++i) {
        const double value = constants.values(vectors[i])[std::min(n, width - 1)];
        const float high = cl_half_to_float(cl_half_from_double(value, CL_HALF_RTE));
        const bool is_axis = i + 1 < vectors.size();
        if (is_axis) to[i] = high;
        to[is_axis ? i + 2 : 6] = high;
        to[is_axis ? i + 4 : 7] = static_cast<float>(value - high);
      }
    }
  };
}

class TensorGenerator {
 public:
  TensorGenerator(const Graph& graph, Backend backend, bool streamed)
      : graph_(graph),
        backend_(backend),
        streamed_(streamed),
        piecewise_(piecewise_operands(graph)),
        products_(backend, out_) {}

  std::optional<KernelSource> generate(const TensorTiling& tiling) {
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (graph_[id].varies && graph_[id].kind() == OpKind::linear) write_linear(id);
      if (graph_[id].varies && graph_[id].kind() == OpKind::reduce) write_reduce(id);
    }
    for (std::uint32_t j = 0; j < fragments(graph_.size() - 1); ++j) {
      out_.line("EACH(e, FRAGMENT) outputs[{} * FRAGMENT + e] = {}[e];", j, fragment({graph_.size() - 1, j}));
    }
    std::optional<WeightLayout> layout = products_.finish();
    if (!layout) return {};
    out_.define("LANES", 1);
    out_.define("FAST_MATH", 1);
    out_.define("STRIPS", tiling.strips);
    out_.define("GROUP_SIZE", 32 * tiling.warps);
    out_.define("OUTPUTS", graph_.output().width);
    return KernelSource{
        .backend = backend_,
        .text =
            out_.finish({cl_source::math, cl_source::colour, cl_source::frame, cl_source::fragments,
                         backend_ == Backend::wgmma ? cl_source::wgmma : cl_source::mma, cl_source::tensor}),
        .layout = std::move(*layout),
        .group_size = 32 * tiling.warps,
        .tile_pixels = 16 * tiling.strips,
        .tiles_per_group = tiling.warps,
        .groups_per_unit = tiling.groups_per_unit};
  }

 private:
  [[nodiscard]] std::uint32_t fragments(NodeId id) const { return divide_up(graph_[id].size(), 8); }

  std::string declare(std::uint32_t count = 1) {
    std::string name = out_.fresh_name("f");
    out_.line("float {}[{} * FRAGMENT];", name, count);
    return name;
  }

  void remember(NodeId id, std::uint32_t first, std::uint32_t count, std::string_view array) {
    for (std::uint32_t j = 0; j < count; ++j)
      known_[{id, first + j}] = std::format("({} + {} * FRAGMENT)", array, j);
  }

  /// Writes whatever the fragment needs, and returns an expression for its array.
  std::string fragment(Fragment wanted) {
    if (const auto found = known_.find(wanted); found != known_.end()) return found->second;
    const auto [id, j] = wanted;
    const Node& node = graph_[id];
    if (!node.varies) {
      // Loaded again for each use, which is cheaper than a register held in between.
      std::string name = declare();
      out_.line("load_vector({}, weights, {});", name, vector_at(id) + 32 * j);
      return name;
    }
    if (node.op == Op::Input) {
      write_plane(id, j / plane_fragments * plane_fragments);
      return known_.at(wanted);
    }
    std::string name = node.op == Op::Gather ? write_gather(node, j) : write_elementwise(node, j);
    return known_[wanted] = std::move(name);
  }

  std::uint32_t vector_at(NodeId id) {
    const auto [place, is_new] = vectors_.try_emplace(id);
    if (is_new) {
      const std::size_t padded = std::size_t{fragments(id)} * 8;
      place->second =
          products_.resident().add<float>(padded, 32, [id, padded](const Reference& constants, float* to) {
            const auto values = constants.values(id);
            for (std::size_t i = 0; i < padded; ++i)
              to[i] = static_cast<float>(values[std::min(i, values.size() - 1)]);
          });
    }
    return place->second;
  }

  std::string write_elementwise(const Node& node, std::uint32_t j) {
    std::vector<std::string> args;
    args.reserve(node.args.size());
    for (const NodeId arg : node.args)
      args.push_back(fragment({arg, graph_[arg].width == 1 ? 0 : j}) + "[e]");
    std::string name = declare();
    out_.line("EACH(e, FRAGMENT) {}[e] = {};", name, op_code(node.op, args));
    return name;
  }

  std::string write_gather(const Node& node, std::uint32_t j) {
    const auto sources = graph_.sources(node);
    std::map<Fragment, std::uint32_t> choices;
    for (std::uint32_t f = 0; f < 8; ++f) {
      const auto [arg, index] = sources[std::min(8 * j + f, node.width - 1)];
      choices[{arg, index / 8}] |= (8 + index % 8) << (4 * f);
    }
    constexpr std::uint32_t each_its_own = 0xfedcba98;
    if (choices.begin()->second == each_its_own) return fragment(choices.begin()->first);
    std::string name = declare();
    out_.line("EACH(e, FRAGMENT) {}[e] = 0.0f;", name);
    for (const auto& [source, choice] : choices)
      out_.line("pick({}, {}, {:#x}u);", name, fragment(source), choice);
    return name;
  }

  void write_reduce(NodeId id) {
    const Node& node = graph_[id];
    const NodeId arg = node.args[0];
    const std::string total = declare();
    const std::string next = declare();
    const std::string fold = op_code(describe(node.op).fold, {total + "[e]", next + "[e]"});
    for (std::uint32_t j = 0; j < fragments(arg); ++j) {
      // Padding repeats the last feature, which only a sum would notice.
      const std::uint32_t counted = node.op == Op::Sum ? std::min(8U, graph_[arg].width - 8 * j) : 8;
      out_.line("zero_from({}, {}, {});", j == 0 ? total : next, fragment({arg, j}), counted);
      if (j > 0) out_.line("EACH(e, FRAGMENT) {}[e] = {};", total, fold);
    }
    out_.line("EACH(round, 3) {{ partners({0}, {1}, round); EACH(e, FRAGMENT) {1}[e] = {2}; }}", next, total,
              fold);
    remember(id, 0, 1, total);
  }

  void write_plane(NodeId id, std::uint32_t first) {
    const Node& node = graph_[id];
    const std::uint32_t count = std::min(plane_fragments, fragments(id) - first);
    const Products::Product product{.sums = declare(count),
                                    .fragments = count,
                                    .of_point = point_matrix(node.args, node.width, first, count)};
    products_.write(product, {}, 0, 0);
    remember(id, first, count, product.sums);
  }

  /// The fragments that feed a product, and the slot among their features of each of its inputs. The
  /// weights follow a Gather's order, so that the values need not move.
  [[nodiscard]] std::pair<std::vector<Fragment>, std::vector<std::uint32_t>> operand_of(NodeId id) const {
    std::vector<Fragment> operand;
    std::vector<std::uint32_t> slots;
    std::map<Fragment, std::uint32_t> places;
    const auto add = [&](NodeId from, std::uint32_t index) {
      const auto [place, is_new] = places.try_emplace({from, index / 8}, operand.size());
      if (is_new) operand.push_back(place->first);
      slots.push_back(8 * place->second + index % 8);
    };
    if (graph_[id].op == Op::Gather) {
      for (const auto& [from, index] : graph_.sources(graph_[id])) add(from, index);
    } else {
      for (std::uint32_t index = 0; index < graph_[id].width; ++index) add(id, index);
    }
    return {operand, slots};
  }

  std::string write_packed(std::span<const Fragment> operand) {
    std::string name = out_.fresh_name("x");
    out_.line("uint {}[{} * PACKED];", name, 2 * divide_up(operand.size(), 2));
    for (std::size_t i = 0; i < operand.size(); ++i) {
      const auto [id, j] = operand[i];
      const bool relu = graph_[id].op == Op::Relu;  // The conversion does this for nothing.
      out_.line("{}({} + {} * PACKED, {});", relu ? "pack_relu" : "pack", name, i,
                fragment({relu ? graph_[id].args[0] : id, j}));
    }
    if (operand.size() % 2 == 1) out_.line("pack_zeros({} + {} * PACKED);", name, operand.size());
    return name;
  }

  void write_linear(NodeId id) {
    const Node& node = graph_[id];
    const auto [operand, slots] = operand_of(node.args[0]);
    const std::uint32_t count = fragments(id);
    const std::uint32_t steps = divide_up(operand.size(), 2);
    const auto matrix = [node, slots, count](const Reference& constants, std::size_t first,
                                             std::size_t inputs, float* to) {
      for (std::uint32_t n = 0; n < 8 * count; ++n, to += inputs) {
        const auto row = constants.values(node.args[1]).subspan(std::min(n, node.width - 1) * slots.size());
        for (std::size_t k = 0; k < slots.size(); ++k) {
          if (slots[k] - first < inputs) to[slots[k] - first] += static_cast<float>(row[k]);
        }
      }
    };
    constexpr std::uint32_t most_resident_blocks = 32;
    // Loading a narrow layer's bias would cost wgmma a second set of registers, and one more step costs less.
    const bool has_bias = node.args.size() == 3;
    const bool bias_as_step = has_bias && backend_ == Backend::wgmma && count > 1 && count <= 8;
    const Products::Product product{
        .sums = declare(count),
        .fragments = count,
        .preloaded = has_bias && !bias_as_step,
        .streamed = streamed_ && count * steps > most_resident_blocks,
        .matrix = matrix,
        .of_point = bias_as_step ? point_matrix({node.args[2]}, node.width, 0, count) : nullptr};

    const bool piecewise = piecewise_[node.args[0]];
    const std::string whole = piecewise ? "" : write_packed(operand);
    if (product.preloaded) {
      out_.line("EACH(j, {}) load_vector({} + j * FRAGMENT, weights, {} + 32 * j);", count, product.sums,
                vector_at(node.args[2]));
    }
    const std::uint32_t most =
        std::min(Products::most_steps(product), piecewise ? plane_fragments / 2 : steps);
    for (std::uint32_t step = 0; step < steps; step += most) {
      const std::uint32_t taken = std::min(most, steps - step);
      if (piecewise) {
        // Forgetting the piece frees its registers.
        const auto known_before = known_;
        const auto rest = std::span(operand).subspan(std::size_t{2} * step);
        products_.write(product,
                        write_packed(rest.first(std::min<std::size_t>(std::size_t{2} * taken, rest.size()))),
                        step, taken);
        known_ = known_before;
      } else {
        products_.write(product, std::format("({} + {} * PACKED)", whole, 2 * step), step, taken);
      }
    }
    remember(id, 0, count, product.sums);
  }

  const Graph& graph_;
  Backend backend_;
  bool streamed_;
  std::vector<bool> piecewise_;
  std::map<Fragment, std::string> known_;
  std::map<NodeId, std::uint32_t> vectors_;
  SourceWriter out_;
  Products products_;
};

}  // namespace

std::optional<KernelSource> generate_tensor(const Graph& plan, Backend backend) {
  const std::optional<TensorTiling> tiling = tensor_tiling(plan, backend);
  if (!tiling) return {};
  if (auto resident = TensorGenerator(plan, backend, false).generate(*tiling)) return resident;
  return TensorGenerator(plan, backend, true).generate(*tiling);
}

}  // namespace loom
