#include "kernels/products.hpp"

#include <CL/cl_half.h>

#include <bit>

namespace loom {
namespace {

constexpr std::uint32_t hopper_shared_bytes = 227 * 1024;
constexpr std::uint32_t slot_bytes = 32 * 1024;
constexpr std::uint32_t most_stages = 4;
/// 16 inputs of 8 outputs, in half precision.
constexpr std::uint32_t block_values = 128;
constexpr std::uint32_t block_bytes = block_values * sizeof(cl_half);

/// Where a block keeps the weight of input k for output n.
constexpr std::size_t place_in_block(Backend backend, std::size_t n, std::size_t k) {
  return backend == Backend::wgmma ? k / 8 * 64 + n * 8 + k % 8 : (n * 4 + k % 8 / 2) * 4 + k / 8 * 2 + k % 2;
}

}  // namespace

std::uint32_t Products::most_steps(const Product& product) {
  return product.streamed ? slot_bytes / (product.fragments * block_bytes) : UINT32_MAX;
}

/// Blocks run through the outputs, then through the steps.
std::uint32_t Products::add_matrix(const Matrix& matrix, std::uint32_t fragments, std::uint32_t first,
                                   std::uint32_t count, bool streamed) {
  const std::size_t outputs = std::size_t{fragments} * 8;
  const std::size_t inputs = std::size_t{count} * 16;
  const auto fill = [=, backend = backend_](const Reference& constants, cl_half* to) {
    std::vector<float> values(outputs * inputs);
    matrix(constants, std::size_t{first} * 16, inputs, values.data());
    for (std::size_t n = 0; n < outputs; ++n) {
      for (std::size_t k = 0; k < inputs; ++k) {
        const std::size_t block = k / 16 * (outputs / 8) + n / 8;
        to[block * block_values + place_in_block(backend, n % 8, k % 16)] =
            cl_half_from_float(values[n * inputs + k], CL_HALF_RTE);
      }
    }
  };
  return streamed ? stream_.add<cl_half>(outputs * inputs, slot_bytes, fill)
                  : resident_.add<cl_half>(outputs * inputs, 128, fill);
}

void Products::write(const Product& product, std::string_view operand, std::uint32_t first,
                     std::uint32_t count) {
  std::vector<Step> steps;
  if (first == 0 && product.of_point) {
    steps.emplace_back("point", std::to_string(add_matrix(product.of_point, product.fragments, 0, 1, false)));
  }
  if (count > 0) {
    const std::uint32_t at = add_matrix(product.matrix, product.fragments, first, count, product.streamed);
    const std::string start = out_.fresh_name("at");
    out_.line("const uint {} = {};", start, product.streamed ? "next_chunk(weights)" : std::to_string(at));
    if (backend_ == Backend::wgmma) out_.line("PIN_OPERAND({}, {} * PACKED);", operand, 2 * count);
    for (std::uint32_t step = 0; step < count; ++step) {
      steps.emplace_back(std::format("{} + {} * PACKED", operand, 2 * step),
                         std::format("{} + {}", start, step * product.fragments * block_bytes));
    }
  }
  const bool starts = first == 0 && !product.preloaded;
  backend_ == Backend::mma ? write_mma(product, steps, starts) : write_wgmma(product, steps, starts);
}

void Products::write_mma(const Product& product, std::span<const Step> steps, bool starts) {
  if (starts) out_.line("EACH(e, {} * FRAGMENT) {}[e] = 0.0f;", product.fragments, product.sums);
  for (const auto& [operand, at] : steps) {
    out_.line("EACH(j, {}) multiply({} + j * FRAGMENT, {}, weights, {} + j * {});", product.fragments,
              product.sums, operand, at, block_bytes);
  }
}

void Products::write_wgmma(const Product& product, std::span<const Step> steps, bool starts) {
  if (!starts) out_.line("PIN_SUMS({}, {} * FRAGMENT);", product.sums, product.fragments);
  out_.line("begin_products();");
  for (const auto& [operand, at] : steps) {
    for (std::uint32_t j = 0, taken = 0; j < product.fragments; j += taken) {
      taken = std::bit_floor(std::min(product.fragments - j, 8U));
      out_.line("{}_{}({} + {} * FRAGMENT, {}, weights, {} + {});", starts ? "set_product" : "multiply",
                8 * taken, product.sums, j, operand, at, j * block_bytes);
    }
    starts = false;
  }
  out_.line("finish_products();");
  out_.line("PIN_SUMS({}, {} * FRAGMENT);", product.sums, product.fragments);
}

std::optional<WeightLayout> Products::finish() {
  if (backend_ == Backend::mma) return resident_;
  resident_.align(128);
  stream_.align(slot_bytes);
  const std::uint32_t chunks = stream_.size() / slot_bytes;
  if (resident_.size() + (chunks > 0 ? 2 * slot_bytes : 0) > hopper_shared_bytes) return {};
  const std::uint32_t stages =
      chunks > 0 ? std::min(most_stages, (hopper_shared_bytes - resident_.size()) / slot_bytes) : 0;
  out_.define("RESIDENT_BYTES", resident_.size());
  out_.define("SLOT_BYTES", slot_bytes);
  out_.define("STREAM_CHUNKS", chunks);
  out_.define("STAGES", stages);
  out_.define("SHARED_BYTES", resident_.size() + stages * slot_bytes);
  WeightLayout all = resident_;
  all.append(stream_);
  return all;
}

}  // namespace loom
