#pragma once

#include <list>

#include "publisher/core/connection.hpp"

namespace loom {

/// One run's way to its renderers. Nothing but flush() waits for any of them.
class Link {
 public:
  Link(const std::vector<Endpoint>& endpoints, std::string name);
  Link(Endpoint endpoint, std::string name) : Link(std::vector{std::move(endpoint)}, std::move(name)) {}

  /// For one writer at a time: fill the draft, then post it.
  Snapshot& draft() { return run_.outbox.draft(); }
  void post();
  /// Counts as a publish and extends the curves, but leaves the last snapshot as the newest.
  void post_scalars(std::int64_t step, std::span<const NamedScalar> scalars);

  /// These fill in the number and the sequence.
  void features(std::span<const double> values);
  void points(Array array);
  void target(Array array);

  /// Says goodbye, and waits until each renderer has everything or cannot get it. Returns the outcome of the
  /// first that falls short.
  loom_outcome flush();

  /// To any renderer.
  [[nodiscard]] bool connected() const;
  [[nodiscard]] std::string error() const;
  void set_error(std::string reason);

 private:
  void notify();
  void report_lost_curves();

  mutable std::mutex mutex_;
  std::string error_;
  Connection::Run run_;
  std::list<Connection> connections_;
};

}  // namespace loom
