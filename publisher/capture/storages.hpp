#pragma once

#include "publisher/capture/algebra.hpp"

namespace loom {

/// The part of its storage that a tensor reaches.
loom_leaf reach_of(const loom_tensor& tensor);

/// What a trace knows of the front's storages. Views and in-place writes need no rules of their own,
/// because a tensor is read and written through its strides.
class Storages {
 public:
  Storages(Algebra& algebra, loom_reader reader, void* context)
      : algebra_(algebra), reader_(reader), context_(context) {}

  enum class Origin : std::uint8_t {
    model,     ///< It was there before the trace.
    constant,  ///< The real call's numbers serve as they are.
    traced,
  };
  [[nodiscard]] Origin origin(const loom_tensor& tensor) const;
  bool depends_on_input(const loom_tensor& tensor);

  Value load(const loom_tensor& tensor);
  void store(const loom_tensor& tensor, const Value& value);
  void mark_constant(const loom_tensor& tensor);
  /// Reads a constant storage now, before a call overwrites part of it.
  void prepare_write(const loom_tensor& tensor);
  /// The real values of a tensor that does not depend on the input, row-major.
  [[nodiscard]] std::vector<double> read(const loom_tensor& tensor) const;

 private:
  struct Storage {
    Origin origin = Origin::model;
    std::int64_t extent = 0;
    /// Null for a constant that has not been needed yet.
    std::shared_ptr<const Memory> memory;
    /// Of a model's storage.
    std::vector<std::pair<loom_leaf, std::shared_ptr<const Memory>>> leaves;
  };

  [[nodiscard]] std::vector<double> read(std::uint64_t storage, std::int64_t offset,
                                         std::int64_t count) const;

  Algebra& algebra_;
  loom_reader reader_;
  void* context_;
  std::map<std::uint64_t, Storage> storages_;
};

}  // namespace loom
