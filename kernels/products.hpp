#pragma once

#include <functional>
#include <set>

#include "kernels/kernel.hpp"
#include "kernels/source_writer.hpp"

namespace loom {

/// Writes tensor-core products, by mma.sync or wgmma, and lays out the weights that they read.
class Products {
 public:
  /// Writes over zeros the weights of one output, for each feature of a batch's operand.
  using Row = std::function<void(const Reference&, std::uint32_t output, float* to)>;

  /// Instructions that are issued together and then waited for.
  struct Batch {
    /// An array of fragments, which the first batch declares.
    std::string sums;
    /// Fragments of 8 outputs.
    std::uint32_t fragments = 0;
    bool half_sums = false;
    /// Whether it adds to an earlier batch's sums.
    bool continues = false;
    /// Packed fragments; each two make a step of 16 inputs.
    std::vector<std::string> operand = {};
    Row row = {};
  };

  Products(Backend backend, SourceWriter& out) : backend_(backend), out_(out) {}

  /// The most fragments of operand in a batch with this many of outputs.
  [[nodiscard]] static std::uint32_t longest_operand(std::uint32_t fragments);
  void write(Batch batch);

  /// The layout of what a group keeps throughout. Vectors go here.
  WeightLayout& resident() { return resident_; }
  /// Places the matrices, and defines the macros that say where. Nothing if shared memory is too small.
  std::optional<WeightLayout> finish();

 private:
  void write_mma(const Batch& batch);
  void write_wgmma(const Batch& batch);
  void define_register_lists();
  void define_place(std::size_t matrix, std::string_view place, std::string_view await = {},
                    std::string_view release = {});
  void place_stream(std::span<const std::size_t> stream, WeightLayout& all);
  /// The matrices that must pass through shared memory for the rest to stay there, in order of use.
  [[nodiscard]] std::vector<std::size_t> streamed() const;

  Backend backend_;
  SourceWriter& out_;
  WeightLayout resident_;
  std::vector<WeightLayout> matrices_;
  std::set<std::uint32_t> wgmma_widths_;
};

}  // namespace loom
