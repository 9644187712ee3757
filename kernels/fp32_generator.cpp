// Writes network() for cl/fp32.cl: a step for each node that must be stored, with the elementwise
// nodes before it fused into the same loop.
#include <map>

#include "kernels/arena.hpp"
#include "kernels/generators.hpp"
#include "kernels/source_writer.hpp"

namespace loom {
namespace {

/// The macros of cl/fp32.cl.
struct Tiling {
  std::uint32_t lanes = 4;
  std::uint32_t columns = 1;
  std::uint32_t team_x = 1;
  std::uint32_t team_y = 1;
  std::uint32_t group_size = 1;
  std::uint32_t max_block = 8;
  std::string_view arena = "private";
  bool in_registers = false;

  [[nodiscard]] std::uint32_t pixels() const { return lanes * columns * team_x; }
  [[nodiscard]] std::size_t bytes(std::uint32_t rows) const { return sizeof(float) * pixels() * rows; }
};

class Fp32Generator {
 public:
  Fp32Generator(const Graph& graph, const Tiling& tiling)
      : graph_(graph), tiling_(tiling), stored_(graph.size()), unread_(graph.size()), row_(graph.size()) {
    mark_stored();
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (stored_[id]) write_step(id);
    }
  }

  [[nodiscard]] std::uint32_t arena_rows() const { return arena_.peak(); }

  KernelSource finish(Backend backend) {
    const std::uint32_t team = tiling_.team_x * tiling_.team_y;
    const bool in_scratch = tiling_.arena == "global";
    out_.define("CPU", static_cast<int>(backend == Backend::cpu));
    out_.define("LANES", tiling_.lanes);
    out_.define("COLUMNS", tiling_.columns);
    out_.define("TEAM_X", tiling_.team_x);
    out_.define("TEAM_Y", tiling_.team_y);
    out_.define("GROUP_SIZE", tiling_.group_size);
    out_.define("MAX_BLOCK", tiling_.max_block);
    out_.define("ARENA", tiling_.arena);
    out_.define("ARENA_ROWS", arena_rows());
    out_.define("IN_REGISTERS", static_cast<int>(tiling_.in_registers));
    out_.define("IN_SCRATCH", static_cast<int>(in_scratch));
    out_.define("OUTPUTS", graph_.output().width);
    out_.define("OUTPUT_ROW", row_.back());
    return {.backend = backend,
            .text = out_.finish({cl_source::math, cl_source::colour, cl_source::frame, cl_source::fp32}),
            .layout = std::move(layout_),
            .group_size = tiling_.group_size,
            .tile_pixels = tiling_.pixels(),
            .tiles_per_group = tiling_.group_size / team,
            .groups_per_unit = in_scratch ? 4U : 64U,
            .scratch_bytes_per_group = in_scratch ? tiling_.bytes(arena_rows()) : 0};
  }

 private:
  static bool fuses(const Node& node) { return node.kind() == OpKind::elementwise || node.op == Op::Input; }

  void mark_stored() {
    const std::vector<std::uint32_t> uses = graph_.uses();
    stored_.back() = true;
    for (const Node& node : graph_.nodes()) {
      for (const NodeId id : node.args) {
        const Node& arg = graph_[id];
        const bool reused =
            uses[id] > 1 && arg.op != Op::Input;  // A plane is cheaper to repeat than to store.
        if (arg.varies && (!fuses(arg) || !fuses(node) || arg.width != node.width || reused))
          stored_[id] = true;
      }
    }
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (!stored_[id]) continue;
      for (const NodeId source : stored_sources(id)) ++unread_[source];
    }
  }

  /// The stored nodes that a step reads, once for each read.
  [[nodiscard]] std::vector<NodeId> stored_sources(NodeId step) const {
    std::vector<NodeId> found;
    for (std::vector<NodeId> open = graph_[step].args; !open.empty();) {
      const NodeId id = open.back();
      open.pop_back();
      if (stored_[id]) {
        found.push_back(id);
      } else if (graph_[id].varies) {
        open.insert(open.end(), graph_[id].args.begin(), graph_[id].args.end());
      }
    }
    return found;
  }

  void write_step(NodeId id) {
    const Node& node = graph_[id];
    std::vector<NodeId> dying = stored_sources(id);
    std::erase_if(dying, [&](NodeId source) { return --unread_[source] > 0; });

    const auto same_width =
        std::ranges::find_if(dying, [&](NodeId source) { return graph_[source].width == node.width; });
    if (fuses(node) && same_width != dying.end()) {
      row_[id] = row_[*same_width];
      dying.erase(same_width);
    } else {
      const std::uint32_t block = node.op == Op::Linear ? block_for(node.width) : 1;
      row_[id] = arena_.take(divide_up(node.width, block) * block);
    }

    switch (node.kind()) {
      case OpKind::linear: write_linear(id); break;
      case OpKind::reduce: write_reduce(id); break;
      case OpKind::gather: write_gather(id); break;
      default:
        out_.line("EACH_FEATURE(i, {}) EACH_COLUMN(c) {{", node.width);
        out_.line("  AT({} + i, c) = {};", row_[id], compute(id));
        out_.line("}}");
    }
    out_.line("TEAM_BARRIER;");
    for (const NodeId source : dying) arena_.release(row_[source]);
  }

  /// The outputs that an item takes at once: many, but with little padding and no idle items.
  [[nodiscard]] std::uint32_t block_for(std::uint32_t width) const {
    const auto cost = [&](std::uint32_t block) {
      const bool wide_loads = tiling_.team_y == 1 || block % 4 == 0;
      return divide_up(divide_up(width, block), tiling_.team_y) *
             (4 * block + (wide_loads ? 2 : 2 + 2 * block));
    };
    std::uint32_t best = tiling_.max_block;
    for (std::uint32_t block = best - 1; block > 0; --block) best = cost(block) < cost(best) ? block : best;
    return best;
  }

  void write_linear(NodeId id) {
    const Node& node = graph_[id];
    const std::size_t depth = graph_[node.args[0]].width;
    const std::size_t block = block_for(node.width);
    const std::size_t blocks = divide_up(node.width, block);
    const auto fill = [args = node.args, width = node.width, depth, block](const Reference& constants,
                                                                           float* to) {
      const auto matrix = constants.values(args[1]);
      for (std::size_t n = 0; n < width; ++n) {
        float* column = to + n / block * (depth + 1) * block + n % block;
        if (args.size() == 3) column[0] = static_cast<float>(constants.values(args[2])[n]);
        for (std::size_t k = 0; k < depth; ++k)
          column[(k + 1) * block] = static_cast<float>(matrix[n * depth + k]);
      }
    };
    const std::uint32_t at = layout_.add<float>(blocks * (depth + 1) * block, 64, fill) / sizeof(float);
    out_.line("linear(arena, {}, {}, weights + {}, {}, {}, {});", row_[id], row_[node.args[0]], at, depth,
              blocks, block);
  }

  void write_reduce(NodeId id) {
    const Node& node = graph_[id];
    const std::uint32_t from = row_[node.args[0]];
    out_.line("if (TEAM_ITEM_Y == 0) {{");
    out_.line("  real total[COLUMNS];");
    out_.line("  EACH_COLUMN(c) total[c] = AT({}, c);", from);
    out_.line("  DEPTH_LOOP for (int k = 1; k < {}; k++) EACH_COLUMN(c) total[c] = {};",
              graph_[node.args[0]].width,
              op_code(describe(node.op).fold, {"total[c]", std::format("AT({} + k, c)", from)}));
    out_.line("  EACH_COLUMN(c) AT({}, c) = total[c];", row_[id]);
    out_.line("}}");
  }

  /// One loop for each run of evenly spaced sources or, where there are many runs, a table of rows.
  void write_gather(NodeId id) {
    const auto sources = graph_.sources(graph_[id]);
    struct Run {
      std::size_t start;
      std::int64_t count;
      std::int64_t step;
    };
    std::vector<Run> runs;
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const std::int64_t step = i == 0 ? 0 : std::int64_t{sources[i].second} - sources[i - 1].second;
      if (i > 0 && sources[i].first == sources[i - 1].first &&
          (runs.back().count == 1 || runs.back().step == step)) {
        runs.back() = {runs.back().start, runs.back().count + 1, step};
      } else {
        runs.push_back({i, 1, 0});
      }
    }
    constexpr std::size_t most_loops = 8;
    if (runs.size() > most_loops && !tiling_.in_registers) return write_gather_table(id, sources);
    for (const Run& run : runs) {
      const auto [arg, index] = sources[run.start];
      out_.line("EACH_FEATURE(i, {}) EACH_COLUMN(c) AT({} + i, c) = {};", run.count, row_[id] + run.start,
                read(arg, std::format("{} + i * {}", index, run.step)));
    }
  }

  /// A negative entry is the complement of a place among the weights.
  void write_gather_table(NodeId id, const std::vector<std::pair<NodeId, std::uint32_t>>& sources) {
    std::vector<std::int32_t> table;
    table.reserve(sources.size());
    for (const auto& [arg, index] : sources) {
      table.push_back(
          static_cast<std::int32_t>(graph_[arg].varies ? row_[arg] + index : ~(vector_at(arg) + index)));
    }
    const auto fill = [table](const Reference&, std::int32_t* to) { std::ranges::copy(table, to); };
    out_.line("EACH_FEATURE(i, {}) {{", table.size());
    out_.line("  const int from = as_int(weights[{} + i]);",
              layout_.add<std::int32_t>(table.size(), 4, fill) / sizeof(float));
    out_.line("  EACH_COLUMN(c) AT({} + i, c) = from < 0 ? (real)weights[~from] : AT(from, c);", row_[id]);
    out_.line("}}");
  }

  std::uint32_t vector_at(NodeId id) {
    const auto [place, is_new] = vectors_.try_emplace(id);
    if (is_new) {
      place->second = layout_.add<float>(graph_[id].size(), 16, [id](const Reference& constants, float* to) {
        for (const double value : constants.values(id)) *to++ = static_cast<float>(value);
      }) / sizeof(float);
    }
    return place->second;
  }

  /// An expression for one feature of a stored or constant node.
  std::string read(NodeId id, std::string_view feature) {
    if (graph_[id].varies) return std::format("AT({} + {}, c)", row_[id], feature);
    return std::format("(real)weights[{} + {}]", vector_at(id), feature);
  }

  /// Writes the lines that compute feature i of a fused node, and returns its name.
  std::string compute(NodeId id) {
    const Node& node = graph_[id];
    std::vector<std::string> args;
    args.reserve(node.args.size());
    for (const NodeId arg : node.args) {
      args.push_back(graph_[arg].varies && !stored_[arg] ? compute(arg)
                                                         : read(arg, graph_[arg].width == 1 ? "0" : "i"));
    }
    std::string name = out_.fresh_name("t");
    out_.line("  const real {} = {};", name,
              node.op == Op::Input ? std::format("u[c] * {} + (v[c] * {} + {})", args[0], args[1], args[2])
                                   : op_code(node.op, args));
    return name;
  }

  const Graph& graph_;
  Tiling tiling_;
  std::vector<bool> stored_;
  std::vector<std::uint32_t> unread_;
  std::vector<std::uint32_t> row_;
  std::map<NodeId, std::uint32_t> vectors_;
  Arena arena_;
  WeightLayout layout_;
  SourceWriter out_;
};

/// The tilings to try, the fastest first, each with the most bytes that its arena may take.
std::vector<std::pair<Tiling, std::size_t>> tilings(const Graph& plan, Backend backend,
                                                    const DeviceTraits& device) {
  constexpr std::size_t any = SIZE_MAX;
  if (backend == Backend::cpu) {
    // 6 x 4 sums fill AVX-512's 32 registers, and 6 x 2 the 16 of AVX2.
    Tiling vectors{
        .lanes = device.vector_width, .columns = device.vector_width == 16 ? 4U : 2U, .max_block = 6};
    Tiling spilled = vectors;
    spilled.arena = "global";
    constexpr std::size_t stack_bytes = std::size_t{256} << 10;
    return {{vectors, stack_bytes}, {spilled, any}};
  }
  std::vector<std::pair<Tiling, std::size_t>> result;
  constexpr std::size_t most_unrolled = 2048;
  constexpr std::size_t register_bytes = 128 * sizeof(float);
  for (const std::uint32_t lanes : {4U, 2U}) {
    if (plan.work() > most_unrolled) break;
    result.emplace_back(Tiling{.lanes = lanes, .group_size = 128, .in_registers = true}, register_bytes);
  }
  for (const std::uint32_t team_x : {16U, 8U, 4U}) {
    const Tiling team{.team_x = team_x, .team_y = 128 / team_x, .group_size = 128, .arena = "local"};
    result.emplace_back(team, std::min<std::size_t>(device.local_bytes, 49152));
  }
  result.emplace_back(Tiling{.team_x = 16, .team_y = 16, .group_size = 256, .arena = "global"}, any);
  return result;
}

}  // namespace

KernelSource generate_fp32(const Graph& plan, Backend backend, const DeviceTraits& device) {
  for (const auto& [tiling, room] : tilings(plan, backend, device)) {
    Fp32Generator generator(plan, tiling);
    if (tiling.bytes(generator.arena_rows()) <= room) return generator.finish(backend);
  }
  throw std::logic_error("the last tiling takes any size");
}

}  // namespace loom
