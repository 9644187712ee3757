#pragma once

#include <condition_variable>
#include <thread>

#include "renderer/receiving/streams.hpp"
#include "renderer/recording/compaction.hpp"

namespace loom {

struct RecordOptions {
  std::filesystem::path path;
  bool overwrite = false;
  /// The most snapshots a second, of each run.
  double rate = 10;
  /// Past this the file is thinned to half.
  std::uint64_t bytes = 1024 * limits::mebi;
};

/// Throws if recording would overwrite a file unasked.
void check_destination(const RecordOptions& options);

/// Writes what the streams gain to a file, from a thread of its own. After a failure it goes on trying.
class Recorder {
 public:
  struct State {
    std::filesystem::path path;
    std::uint64_t bytes = 0;
    /// Why the newest snapshot is not on disk, or why the file cannot be thinned.
    std::string problem;
    bool operator==(const State&) const = default;
  };

  /// `on_problem` is called when one arises or ends. Destruction writes whatever is left.
  Recorder(RecordOptions options, const Streams& streams, std::function<void()> on_problem);

  [[nodiscard]] State state() const;

 private:
  /// How much of a run is in the file.
  struct Progress {
    std::optional<std::uint64_t> version;
    std::uint64_t sequence = 0;
    Held held;
    Clock::time_point due;
  };

  void run(const std::stop_token& stop);
  void write_news(bool last_time);
  void write(const Run& run, Progress& progress);
  void keep_in_bounds();

  const RecordOptions options_;
  const Streams& streams_;
  std::function<void()> on_problem_;
  std::unique_ptr<PrivateFile> file_;
  std::map<std::uint64_t, Progress> progress_;
  std::optional<Compaction> compaction_;
  std::uint64_t compact_at_;
  std::string compaction_problem_;
  Clock::time_point synced_;
  bool unsynced_ = false;

  mutable std::mutex mutex_;
  std::condition_variable_any never_;
  State state_;
  std::jthread thread_;
};

}  // namespace loom
