#pragma once

#include "publisher/capture/captured.hpp"
#include "publisher/capture/rules.hpp"

namespace loom {

/// Lowers one forward pass to a graph, call by call. See pixelloom/trace.h.
class Trace {
 public:
  /// The description must outlive the trace.
  Trace(const Network& description, const loom_tensor& input, loom_reader read, void* context);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;

  /// Returns whether the graph computes the results.
  bool call(std::string_view op, std::span<const loom_arg> args, bool is_random);
  void results(std::span<const loom_tensor> tensors);
  /// Leaves within `tensor` take the first name that it is given.
  void name(const loom_tensor& tensor, std::string_view text);
  void name_output(std::string name) { output_names_.push_back(std::move(name)); }
  Captured finish(std::span<const loom_tensor> outputs);

 private:
  Treatment treat(std::span<const loom_arg> args, bool is_random);
  void store_result(const loom_tensor& tensor, const Value& value);
  NodeId output_node(std::span<const loom_tensor> outputs);
  [[nodiscard]] std::vector<std::string> names_of(std::span<const loom_tensor> outputs) const;
  [[nodiscard]] std::string name_of(const loom_leaf& leaf) const;
  template <class Body>
  void naming_the_op(Body body);

  const Network& description_;
  std::int64_t rows_;
  Algebra algebra_;
  Storages storages_;
  bool is_volatile_ = false;
  /// By storage.
  std::multimap<std::uint64_t, std::pair<loom_leaf, std::string>> names_;
  std::vector<std::string> output_names_;

  // The call whose results are awaited.
  std::string op_;
  Treatment treatment_ = Treatment::view;
  Results lowered_;
  std::vector<std::uint64_t> read_only_;
};

}  // namespace loom
