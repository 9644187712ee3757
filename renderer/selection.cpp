#include "renderer/selection.hpp"

#include <set>

namespace loom {

std::optional<Run> Selection::run(const Streams& streams) const {
  std::optional<Run> chosen = streams.newest(stream_);
  return chosen ? chosen : streams.newest({});
}

void Selection::next_stream(const Streams& streams) {
  const std::optional<Run> current = run(streams);
  std::set<std::string> names;
  for (const Run& other : streams.list()) names.insert(other.name);
  if (!current || names.size() < 2) return;
  const auto next = names.upper_bound(current->name);
  stream_ = next == names.end() ? *names.begin() : *next;
}

void Selection::next_view(const Streams& streams) {
  const std::optional<Run> current = run(streams);
  if (!current) return;
  const Network& network = *current->snapshot->network;
  view_ = resolve_view(view_, network);
  do {
    view_ = static_cast<View>(static_cast<int>(view_) % static_cast<int>(View::MAX) + 1);
  } while (!view_mismatch(view_, network).empty());
}

}  // namespace loom
