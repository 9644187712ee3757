#pragma once

#include <functional>

#include "kernels/kernel.hpp"
#include "kernels/source_writer.hpp"

namespace loom {

/// Writes tensor-core products, by mma.sync or wgmma, and lays out the weights that they read.
class Products {
 public:
  /// Fills a row-major matrix of zeros: for `outputs` outputs, the weights of `inputs` inputs from `first`
  /// on.
  using Matrix = std::function<void(const Reference&, std::size_t first, std::size_t inputs, float* to)>;

  struct Product {
    std::string sums;
    /// Fragments of 8 outputs.
    std::uint32_t fragments = 0;
    /// Whether the sums hold something before the first step.
    bool preloaded = false;
    bool streamed = false;
    Matrix matrix = {};
    /// If set, a step on the point comes first. That makes a plane or, by the point's ones, a bias.
    Matrix of_point = {};
  };

  Products(Backend backend, SourceWriter& out) : backend_(backend), out_(out) {}

  /// The most steps of 16 inputs that one call of write() can take.
  [[nodiscard]] static std::uint32_t most_steps(const Product& product);
  /// Adds steps [first, first + count) of the product. `operand` is packed from step `first` on.
  void write(const Product& product, std::string_view operand, std::uint32_t first, std::uint32_t count);

  /// The layout of what a group keeps throughout. Vectors go here too.
  WeightLayout& resident() { return resident_; }
  /// Defines the macros of cl/wgmma.cl. Nothing if shared memory is too small.
  std::optional<WeightLayout> finish();

 private:
  /// The expressions for one step's operand and for the place of its weights.
  using Step = std::pair<std::string, std::string>;

  std::uint32_t add_matrix(const Matrix& matrix, std::uint32_t fragments, std::uint32_t first,
                           std::uint32_t count, bool streamed);
  void write_mma(const Product& product, std::span<const Step> steps, bool starts);
  void write_wgmma(const Product& product, std::span<const Step> steps, bool starts);

  Backend backend_;
  SourceWriter& out_;
  WeightLayout resident_;
  WeightLayout stream_;
};

}  // namespace loom
