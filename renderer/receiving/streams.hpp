#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "schema/messages.hpp"

namespace loom {

enum class Connection : std::uint8_t { live, closed, lost };

/// One watch of one publisher.
struct Run {
  std::uint64_t id = 0;
  std::string name;
  /// ZeroMQ's routing id.
  std::string peer;
  std::shared_ptr<const Snapshot> snapshot;
  Connection connection = Connection::live;
  std::uint64_t updates = 0;
  std::optional<double> kernel_ms;

  Clock::time_point started;
  Clock::time_point heard;
  Clock::time_point received;
  std::uint64_t serial = 0;
  bool closing = false;
  /// Whether the snapshot has been drawn, so that a newer one is welcome.
  bool drawn = false;
};

/// The newest snapshot of every run. Safe to use from any thread.
class Streams {
 public:
  /// Both return the answer for the sender. `update` throws if there is no room for the run.
  Credit hello(const std::string& peer, const Sender& sender, Clock::time_point now);
  Credit update(const std::string& peer, Update update, Clock::time_point now);

  /// A credit for each live run and its peer. Runs that have gone silent stop being live.
  std::vector<std::pair<std::string, Credit>> credits(Clock::time_point now);
  void disconnect(const std::string& peer);
  void mark_drawn(const std::shared_ptr<const Snapshot>& snapshot, double kernel_ms);

  /// The most recently started first.
  [[nodiscard]] std::vector<Run> list() const;
  /// The newest run of that name, or of any if it is empty.
  [[nodiscard]] std::optional<Run> newest(std::string_view name) const;
  /// Changes whenever a snapshot or a connection does.
  [[nodiscard]] std::uint64_t version() const;

 private:
  void hear(Run& run, const std::string& peer, const Sender& sender, Clock::time_point now);
  [[nodiscard]] Credit credit_for(const Run& run, Clock::time_point now) const;
  void end(Run& run);
  void drop_superseded();
  void make_room(std::uint64_t id, std::size_t bytes);

  const std::uint64_t renderer_ = random_id();
  mutable std::mutex mutex_;
  std::map<std::uint64_t, Run> runs_;
  std::uint64_t version_ = 0;
};

}  // namespace loom
