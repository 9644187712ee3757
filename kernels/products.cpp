#include "kernels/products.hpp"

#include <cstring>
#include <numeric>

#include "kernels/half.hpp"

namespace loom {
namespace {

/// Of 227 KiB, what cl/wgmma.cl has after SHARED_START.
constexpr std::uint32_t hopper_shared_bytes = 226 * 1024 - 128;
constexpr std::uint32_t slot_bytes = 32 * 1024;
constexpr std::uint32_t slots = 4;
/// 16 inputs of 8 outputs.
constexpr std::uint32_t block_values = 128;
constexpr std::uint32_t alignment = 128;

/// Blocks run through the outputs, then through the steps. `run` neighbouring inputs stay together, and
/// `place` says where the run that starts at input k of output n is within its step.
template <std::size_t run>
WeightLayout matrix_layout(const Products::Batch& batch, std::size_t step_values, const auto& place) {
  const Products::Row row = batch.row;
  const std::uint32_t outputs = 8 * batch.fragments;
  const std::size_t inputs = 8 * batch.operand.size();
  WeightLayout layout;
  layout.add<Half>(inputs / 16 * step_values, alignment, [=](const Reference& constants, Half* to) {
    std::vector<float> weights(inputs);
    std::vector<Half> halves(inputs);
    for (std::uint32_t n = 0; n < outputs; ++n) {
      std::ranges::fill(weights, 0.0F);
      row(constants, n, weights.data());
      std::ranges::transform(weights, halves.begin(), [](float weight) { return to_half(weight); });
      for (std::size_t k = 0; k < inputs; k += run)
        std::memcpy(to + k / 16 * step_values + place(n, k % 16), &halves[k], run * sizeof(Half));
    }
  });
  return layout;
}

std::string_view type_name(bool half_sums) { return half_sums ? "halves" : "floats"; }

}  // namespace

std::uint32_t Products::longest_operand(std::uint32_t fragments) {
  return 2 * (slot_bytes / (fragments * block_values * sizeof(Half)));
}

void Products::write(Batch batch) {
  if (batch.operand.size() % 2 == 1) batch.operand.emplace_back("zeros");
  if (!batch.continues) out_.line("{} {}[{}];", type_name(batch.half_sums), batch.sums, batch.fragments);
  backend_ == Backend::wgmma ? write_wgmma(batch) : write_mma(batch);
}

void Products::write_mma(const Batch& batch) {
  const std::size_t step_values = 2 * block_values * divide_up(batch.fragments, 2);
  for (std::size_t step = 0; step < batch.operand.size() / 2; ++step) {
    for (std::size_t j = 0; j < batch.fragments; ++j) {
      if (j % 2 == 0) {
        out_.line("blocks = load_blocks(weights, MATRIX_{} + {});", matrices_.size(),
                  (step * step_values + j * block_values) * sizeof(Half));
      }
      const std::string sums = std::format("{}[{}]", batch.sums, j);
      out_.line("{} = step_{}({}, {}, {}, blocks.{});", sums, type_name(batch.half_sums),
                batch.continues || step > 0 ? sums : "0", batch.operand[2 * step],
                batch.operand[2 * step + 1], j % 2 == 0 ? "lo" : "hi");
    }
  }
  matrices_.push_back(matrix_layout<2>(batch, step_values, [](std::size_t n, std::size_t k) {
    return n / 16 * 2 * block_values + (n % 8 * 4 + k % 8 / 2) * 8 + n / 8 % 2 * 4 + k / 8 * 2;
  }));
}

void Products::write_wgmma(const Batch& batch) {
  const std::size_t step_values = block_values * batch.fragments;
  const std::string shape = std::format("{}, {}", type_name(batch.half_sums), 8 * batch.fragments);
  out_.line("AWAIT_{} EACH_STRIP(asm volatile(BATCH(", matrices_.size());
  std::string operands;
  for (std::size_t step = 0; step < batch.operand.size() / 2; ++step) {
    const std::string& low = batch.operand[2 * step];
    const std::string& high = batch.operand[2 * step + 1];
    out_.line("  STEP({}, {:d}, {}, {}, MATRIX_{} + {})", shape, batch.continues || step > 0, low, high,
              matrices_.size(), step * step_values * sizeof(Half));
    operands += std::format("{}OPERAND({}), OPERAND({})", step > 0 ? ", " : "", low, high);
  }
  out_.line(R"() : SUMS({}, {}, "{}") : {})) RELEASE_{})", shape, batch.sums, batch.continues ? "+" : "=&",
            operands, matrices_.size());
  wgmma_widths_.insert(batch.fragments);
  matrices_.push_back(matrix_layout<8>(batch, step_values, [](std::size_t n, std::size_t k) {
    return n / 8 * block_values + k * 8 + n % 8 * 8;
  }));
}

std::vector<std::size_t> Products::streamed() const {
  std::size_t bytes = resident_.size();
  for (const WeightLayout& matrix : matrices_) bytes += matrix.size();
  if (backend_ == Backend::mma || bytes <= hopper_shared_bytes) return {};

  // Large ones go first, since each costs a hand-over.
  std::vector<std::size_t> order(matrices_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) { return matrices_[i].size(); });
  std::size_t count = 0;
  while (count < order.size() && bytes + slots * slot_bytes > hopper_shared_bytes)
    bytes -= matrices_[order[count++]].size();
  order.resize(count);
  std::ranges::sort(order);
  return order;
}

void Products::define_register_lists() {
  const auto list = [](std::uint32_t count, std::string_view before, std::string_view after) {
    std::string text;
    for (std::uint32_t i = 0; i < count; ++i)
      text += std::format("{}{}{}{}", i > 0 ? "," : "", before, i, after);
    return text;
  };
  for (const std::uint32_t fragments : wgmma_widths_) {
    out_.define(std::format("FRAGMENTS_{}(F, c, sums)", 8 * fragments), list(fragments, "F(c, sums, ", ")"));
    out_.define(std::format("PLACES_floats_{}", 8 * fragments), '"' + list(4 * fragments, "%", "") + '"');
    out_.define(std::format("PLACES_halves_{}", 8 * fragments), '"' + list(2 * fragments, "%", "") + '"');
  }
}

void Products::define_place(std::size_t matrix, std::string_view place, std::string_view await,
                            std::string_view release) {
  out_.define(std::format("MATRIX_{}", matrix), place);
  if (backend_ == Backend::mma) return;
  out_.define(std::format("AWAIT_{}", matrix), await);
  out_.define(std::format("RELEASE_{}", matrix), release);
}

void Products::place_stream(std::span<const std::size_t> stream, WeightLayout& all) {
  std::vector<std::string> copies;
  for (std::size_t i = 0; i < stream.size(); ++i) {
    copies.push_back(
        std::format("(weights, {}, {}, {});", i % slots, all.size(), matrices_[stream[i]].size()));
    all.append(matrices_[stream[i]]);
  }
  std::string first_copies;
  for (std::size_t i = 0; i < stream.size(); ++i) {
    define_place(stream[i], std::format("SLOT_AT({})", i % slots),
                 std::format("await_copy(weights, {});", i % slots),
                 "release" + copies[i + slots < stream.size() ? i + slots : i % slots]);
    if (i < slots) first_copies += " fill" + copies[i];
  }
  out_.define("FILL_SLOTS", first_copies);
  out_.define("SLOTS", std::min<std::size_t>(slots, stream.size()));
  out_.define("SLOT_BYTES", slot_bytes);
  out_.define("SHARED_BYTES", hopper_shared_bytes + 1024);
}

std::optional<WeightLayout> Products::finish() {
  define_register_lists();
  // Each lane of a quad holds a quarter of the vectors.
  constexpr std::uint32_t spare_registers = 20;
  out_.define("KEEPS_VECTORS", static_cast<int>(resident_.size() <= spare_registers * 4 * sizeof(float)));
  resident_.align(alignment);
  const std::vector<std::size_t> stream = streamed();
  WeightLayout all = resident_;
  for (std::size_t i = 0; i < matrices_.size(); ++i) {
    if (std::ranges::binary_search(stream, i)) continue;
    define_place(i, std::to_string(all.size()));
    all.append(matrices_[i]);
  }
  out_.define("RESIDENT_BYTES", all.size());
  if (backend_ == Backend::mma) return all;
  if (!stream.empty() && all.size() + slots * slot_bytes > hopper_shared_bytes) return {};
  place_stream(stream, all);
  return all;
}

}  // namespace loom
