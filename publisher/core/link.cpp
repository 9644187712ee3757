#include "publisher/core/link.hpp"

#include "schema/limits.hpp"

namespace loom {

Link::Link(const std::vector<Endpoint>& endpoints, std::string name)
    : run_{std::move(name), [this](std::string reason) { set_error(std::move(reason)); }} {
  for (const Endpoint& endpoint : endpoints) connections_.emplace_back(run_, endpoint);
}

void Link::post() {
  if (!run_.outbox.post()) report_lost_curves();
  notify();
}

void Link::post_scalars(std::int64_t step, std::span<const NamedScalar> scalars) {
  if (!run_.outbox.post_scalars(step, scalars)) report_lost_curves();
  notify();
}

void Link::features(std::span<const double> values) {
  run_.outbox.add_features(values);
  notify();
}

void Link::points(Array array) {
  run_.outbox.set_points(std::move(array));
  notify();
}

void Link::target(Array array) {
  run_.outbox.set_target(std::move(array));
  notify();
}

loom_outcome Link::flush() {
  const Holding goal = run_.outbox.everything();
  for (Connection& connection : connections_) connection.say_goodbye();
  loom_outcome outcome = LOOM_DELIVERED;
  if (goal.sequence == 0) return outcome;  // A renderer takes no notes without a snapshot.
  for (Connection& connection : connections_) {
    const loom_outcome each = connection.wait_for(goal);
    if (outcome == LOOM_DELIVERED) outcome = each;
  }
  return outcome;
}

bool Link::connected() const { return std::ranges::any_of(connections_, &Connection::connected); }

std::string Link::error() const {
  const std::scoped_lock lock(mutex_);
  return error_;
}

void Link::set_error(std::string reason) {
  const std::scoped_lock lock(mutex_);
  error_ = std::move(reason);
}

void Link::notify() {
  for (Connection& connection : connections_) connection.notify();
}

void Link::report_lost_curves() {
  set_error(
      std::format("the run has over {} different scalars; the later ones get no curve", limits::curves));
}

}  // namespace loom
