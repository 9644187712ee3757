// A recording is a signature, then records: each a head and one message. See docs/recording.md.
#pragma once

#include <array>
#include <bit>

#include "renderer/platform/files.hpp"
#include "schema/messages.hpp"

namespace loom {

/// The last byte is the format's version.
inline constexpr std::array<char, 8> recording_signature{'L', 'O', 'O', 'M', 'R', 'E', 'C', 1};

enum class RecordKind : std::uint8_t { snapshot, notes, target, points };

/// It repeats enough of its message that a file opens without its weights being read.
struct RecordHead {
  std::uint64_t run = 0;
  std::uint64_t sequence = 0;
  std::int64_t step = 0;
  /// When a snapshot was published, in milliseconds since 1970.
  std::int64_t time = 0;
  RecordKind kind = RecordKind::snapshot;
  std::uint8_t landmark = 0;
  std::uint8_t broken = 0;
  std::uint8_t unused = 0;
  std::uint32_t message_bytes = 0;
  std::uint32_t message_crc = 0;
  /// Of all that comes before it.
  std::uint32_t crc = 0;

  [[nodiscard]] std::uint32_t expected_crc() const;
};
static_assert(sizeof(RecordHead) == 48 && std::endian::native == std::endian::little);

std::uint32_t crc_of(const void* data, std::size_t size);

void append_record(PrivateFile& file, const std::string& name, const Snapshot& snapshot);
/// The notes hold one array or none, as Notes::since() gives them.
void append_record(PrivateFile& file, const std::string& name, std::uint64_t run, const Notes& notes);

}  // namespace loom
