#include "renderer/recording/recording.hpp"

#include <spdlog/spdlog.h>

#include <fstream>
#include <map>
#include <mutex>

#include "schema/limits.hpp"

namespace loom {
namespace {

/// Keeps the file open, so that a recorder that thins it meanwhile changes nothing here.
class Reader {
 public:
  explicit Reader(const std::filesystem::path& path) : name_(path.string()), file_(path, std::ios::binary) {
    if (!file_) fail(Fault::Unavailable, "cannot read {}: {}", name_, std::generic_category().message(errno));
    std::array<char, recording_signature.size()> signature{};
    if (!read(0, signature.data(), signature.size()) ||
        !std::equal(signature.begin(), signature.end() - 1, recording_signature.begin()))
      fail(Fault::Malformed, "{} is not a Pixel Loom recording; `loom-renderer --record` makes one", name_);
    if (signature.back() != recording_signature.back()) {
      fail(Fault::WrongVersion, "{} is of format {} and this renderer reads format {}; update it", name_,
           int{signature.back()}, int{recording_signature.back()});
    }
    size_ = file_.seekg(0, std::ios::end).tellg();
  }

  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// Nothing unless it is sound.
  std::optional<RecordHead> head_at(std::uint64_t offset) {
    RecordHead head;
    const bool sound = read(offset, &head, sizeof(head)) && head.crc == head.expected_crc() &&
                       head.message_bytes <= limits::message_bytes;
    return sound ? std::optional(head) : std::nullopt;
  }

  template <class Body>
  Body message(std::uint64_t offset, const RecordHead& head) {
    zmq::message_t bytes(head.message_bytes);
    if (read(offset + sizeof(head), bytes.data(), bytes.size()) &&
        crc_of(bytes.data(), bytes.size()) == head.message_crc) {
      Message decoded = decode(bytes, limits::message_bytes);
      Body* body = std::get_if<Body>(&decoded);
      if (body != nullptr && body->sender.run == head.run && body->sender.sequence == head.sequence)
        return std::move(*body);
    }
    fail(Fault::Malformed, "the record at byte {} of {} is damaged", offset, name_);
  }

  std::shared_ptr<const Snapshot> snapshot(std::uint64_t offset, const RecordHead& head) {
    Snapshot snapshot = message<Update>(offset, head).snapshot;
    const Seconds now = std::chrono::system_clock::now().time_since_epoch();
    const Seconds age = std::clamp(now - Seconds(static_cast<double>(head.time) / 1000), Seconds(0), now);
    snapshot.published = Clock::now() - std::chrono::duration_cast<Clock::duration>(age);
    return std::make_shared<const Snapshot>(std::move(snapshot));
  }

  std::shared_ptr<const Array> array(std::uint64_t offset, const RecordHead& head) {
    const Notes notes = message<NotesUpdate>(offset, head).notes;
    return head.kind == RecordKind::target ? notes.target : notes.points;
  }

 private:
  bool read(std::uint64_t offset, void* to, std::size_t size) {
    const std::scoped_lock lock(mutex_);
    file_.clear();
    return file_.seekg(static_cast<std::streamoff>(offset))
        .read(static_cast<char*>(to), static_cast<std::streamsize>(size))
        .good();
  }

  std::string name_;
  std::mutex mutex_;
  std::ifstream file_;
  std::uint64_t size_ = 0;
};

template <class T>
Kept<T> on_demand(const std::shared_ptr<Reader>& reader, std::uint64_t offset, const RecordHead& head,
                  std::shared_ptr<const T> (Reader::*load)(std::uint64_t, const RecordHead&)) {
  struct Cache {
    std::mutex mutex;
    std::weak_ptr<const T> last;
  };
  return {{head.sequence, head.step, head.landmark != 0, head.broken != 0, sizeof(head) + head.message_bytes,
           offset},
          [reader, offset, head, load, cache = std::make_shared<Cache>()] {
            const std::scoped_lock lock(cache->mutex);
            std::shared_ptr<const T> value = cache->last.lock();
            if (!value) cache->last = value = std::invoke(load, *reader, offset, head);
            return value;
          }};
}

void add_record(Past& past, const std::shared_ptr<Reader>& reader, std::uint64_t offset,
                const RecordHead& head) {
  switch (head.kind) {
    case RecordKind::snapshot: past.add(on_demand(reader, offset, head, &Reader::snapshot)); break;
    case RecordKind::notes: past.notes.merge(reader->message<NotesUpdate>(offset, head).notes); break;
    case RecordKind::target: past.targets.push_back(on_demand(reader, offset, head, &Reader::array)); break;
    case RecordKind::points: past.points.push_back(on_demand(reader, offset, head, &Reader::array)); break;
  }
}

/// Drops damaged snapshots from where a run is opened: its two ends and its first broken one. A loss of power
/// can leave whole heads before messages that never reached the disk. Returns the bytes dropped.
std::uint64_t name_and_check(RecordedRun& run, Reader& reader) {
  std::uint64_t dropped = 0;
  for (auto& snapshots = run.past.snapshots; !snapshots.empty();) {
    std::size_t index = 0;
    try {
      for (const std::size_t each :
           {snapshots.size() - 1, std::size_t{0}, run.past.first_broken().value_or(0)}) {
        const std::uint64_t offset = snapshots[index = each].offset;
        run.name = reader.message<Update>(offset, reader.head_at(offset).value_or(RecordHead{})).sender.name;
      }
      break;
    } catch (const Error&) {
      dropped += snapshots[index].bytes;
      snapshots.erase(snapshots.begin() + static_cast<std::ptrdiff_t>(index));
    }
  }
  return dropped;
}

}  // namespace

Recording::Recording(const std::filesystem::path& path, std::uint64_t length) {
  const auto reader = std::make_shared<Reader>(path);
  length = std::min(length, reader->size());
  std::map<std::uint64_t, std::size_t> places;
  std::uint64_t offset = recording_signature.size();
  while (const std::optional<RecordHead> head = reader->head_at(offset)) {
    const std::uint64_t size = sizeof(*head) + head->message_bytes;
    if (offset + size > length) break;
    const auto [place, is_new] = places.try_emplace(head->run, runs.size());
    if (is_new) runs.emplace_back().id = head->run;
    try {
      add_record(runs[place->second].past, reader, offset, *head);
    } catch (const Error&) {
      unread_bytes += size;
    }
    offset += size;
  }
  unread_bytes += length - std::min(length, offset);
  for (RecordedRun& run : runs) unread_bytes += name_and_check(run, *reader);
  std::erase_if(runs, [](const RecordedRun& run) { return run.past.snapshots.empty(); });
}

std::vector<RecordedRun> open_recording(const std::filesystem::path& path) {
  Recording recording(path);
  if (recording.runs.empty()) fail(Fault::Unavailable, "{} holds no whole snapshot", path.string());
  if (recording.unread_bytes > 0)
    spdlog::warn("{} bytes of {} are cut off or damaged, and are left out", recording.unread_bytes,
                 path.string());
  return std::move(recording.runs);
}

}  // namespace loom
