#include "publisher/capture/storages.hpp"

#include <algorithm>

#include "schema/error.hpp"
#include "schema/limits.hpp"

namespace loom {
namespace {

/// The tensor's layout, with no memory.
Value view_of(const loom_tensor& tensor) {
  if (tensor.rank < 0 || tensor.rank > LOOM_MAX_RANK)
    fail(Fault::Unsupported, "a tensor has {} dimensions; the limit is {}", tensor.rank, int{LOOM_MAX_RANK});
  Value view{.memory = {},
             .offset = tensor.offset,
             .shape = {tensor.sizes, tensor.sizes + tensor.rank},
             .strides = {tensor.strides, tensor.strides + tensor.rank}};
  const auto negative = [](std::int64_t value) { return value < 0; };
  if (view.offset < 0 || std::ranges::any_of(view.shape, negative) ||
      std::ranges::any_of(view.strides, negative)) {
    fail(Fault::Invalid, "a tensor has a negative size, stride or offset");
  }
  return view;
}

/// One past the highest address.
std::int64_t end_of(const Value& view) {
  std::int64_t last = view.offset;
  for (std::size_t d = 0; d < view.shape.size(); ++d) last += (view.shape[d] - 1) * view.strides[d];
  return view.count() == 0 ? view.offset : last + 1;
}

}  // namespace

loom_leaf reach_of(const loom_tensor& tensor) {
  return {tensor.storage, tensor.offset, end_of(view_of(tensor)) - tensor.offset};
}

Storages::Origin Storages::origin(const loom_tensor& tensor) const {
  const auto found = storages_.find(tensor.storage);
  return found == storages_.end() ? Origin::model : found->second.origin;
}

bool Storages::depends_on_input(const loom_tensor& tensor) {
  return origin(tensor) == Origin::traced && !algebra_.is_uniform(load(tensor));
}

std::vector<double> Storages::read(std::uint64_t storage, std::int64_t offset, std::int64_t count) const {
  if (std::cmp_greater(count, limits::weights))
    fail(Fault::TooLarge, "a constant has {} values; the limit is {}", count, limits::weights);
  std::vector<double> values(count);
  if (count > 0 && (reader_ == nullptr || reader_(context_, storage, offset, count, values.data()) != 0)) {
    fail(Fault::Unsupported, "the values of a constant could not be read");
  }
  return values;
}

std::vector<double> Storages::read(const loom_tensor& tensor) const {
  const Value view = view_of(tensor);
  const std::vector<double> span = read(tensor.storage, view.offset, end_of(view) - view.offset);
  std::vector<double> values;
  for (const std::int64_t address : view.addresses()) values.push_back(span[address - view.offset]);
  return values;
}

Value Storages::load(const loom_tensor& tensor) {
  Value view = view_of(tensor);
  view.algebra = &algebra_;
  if (view.count() == 0) return view.with(view.shape, {});
  Storage& storage = storages_[tensor.storage];
  const std::int64_t end = end_of(view);

  if (storage.origin != Origin::model) {
    if (end > storage.extent) fail(Fault::Unsupported, "it reads memory that no call has written");
    if (!storage.memory) storage.memory = algebra_.constants(read(tensor.storage, 0, storage.extent)).memory;
    view.memory = storage.memory;
    return view;
  }
  auto leaf = std::ranges::find_if(storage.leaves, [&](const auto& known) {
    return known.first.offset <= view.offset && end <= known.first.offset + known.first.count;
  });
  if (leaf == storage.leaves.end()) {
    const loom_leaf span{tensor.storage, view.offset, end - view.offset};
    leaf = storage.leaves.insert(leaf, {span, algebra_.leaf(span).memory});
  }
  view.memory = leaf->second;
  view.offset -= leaf->first.offset;
  return view;
}

void Storages::prepare_write(const loom_tensor& tensor) { load(tensor); }

void Storages::store(const loom_tensor& tensor, const Value& value) {
  const Value view = view_of(tensor);
  if (view.count() != value.count())
    fail(Fault::Unsupported, "it gave {} values where {} were expected", view.count(), value.count());
  if (view.count() == 0) return;
  Storage& storage = storages_[tensor.storage];
  const std::int64_t end = end_of(view);
  const bool same_layout =
      view.offset == 0 && value.offset == 0 && view.shape == value.shape && view.strides == value.strides;
  if (same_layout && end == view.count() && end >= storage.extent) {
    storage.memory = value.memory;
  } else {
    std::vector<Cell> cells(std::max(end, storage.extent));
    for (std::int64_t address = 0; storage.memory && address < storage.extent; ++address)
      cells[address] = storage.memory->at(address);
    const std::vector<Cell> written = value.cells();
    auto next = written.begin();
    for (const std::int64_t address : view.addresses()) cells[address] = *next++;
    storage.memory = std::make_shared<const Memory>(Memory{std::move(cells)});
  }
  storage.origin = Origin::traced;
  storage.extent = std::max(end, storage.extent);
}

void Storages::mark_constant(const loom_tensor& tensor) {
  Storage& storage = storages_[tensor.storage];
  const auto varies = [&](const Cell& cell) {
    return algebra_.kind_of({&cell, 1}) != Algebra::Kind::uniform;
  };
  if (storage.memory && std::ranges::any_of(storage.memory->cells, varies)) {
    // The rest of this storage follows the input, so only the tensor's own part changes.
    return store(tensor, algebra_.constants(read(tensor)));
  }
  storage = {Origin::constant, std::max(storage.extent, end_of(view_of(tensor))), nullptr, {}};
}

}  // namespace loom
