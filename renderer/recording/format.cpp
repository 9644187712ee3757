#include "renderer/recording/format.hpp"

#include <zlib.h>

namespace loom {
namespace {

void append(PrivateFile& file, RecordHead head, const std::string& name, const auto& body) {
  Sender sender;
  sender.run = head.run;
  sender.name = name;
  sender.sequence = head.sequence;
  const zmq::message_t message = encode(sender, body);
  head.message_bytes = static_cast<std::uint32_t>(message.size());
  head.message_crc = crc_of(message.data(), message.size());
  head.crc = head.expected_crc();
  file.append({{reinterpret_cast<const char*>(&head), sizeof(head)}, {message.data<char>(), message.size()}});
}

}  // namespace

std::uint32_t crc_of(const void* data, std::size_t size) {
  return static_cast<std::uint32_t>(crc32_z(0, static_cast<const Bytef*>(data), size));
}

std::uint32_t RecordHead::expected_crc() const { return crc_of(this, offsetof(RecordHead, crc)); }

void append_record(PrivateFile& file, const std::string& name, const Snapshot& snapshot) {
  const auto time = std::chrono::system_clock::now().time_since_epoch() - (Clock::now() - snapshot.published);
  append(file,
         {.run = snapshot.run,
          .sequence = snapshot.sequence,
          .step = snapshot.step,
          .time = std::chrono::floor<std::chrono::milliseconds>(time).count(),
          .landmark = static_cast<std::uint8_t>(snapshot.landmark),
          .broken = static_cast<std::uint8_t>(snapshot.first_broken.has_value())},
         name, snapshot);
}

void append_record(PrivateFile& file, const std::string& name, std::uint64_t run, const Notes& notes) {
  const auto& array = notes.target ? notes.target : notes.points;
  const RecordKind kind = notes.target   ? RecordKind::target
                          : notes.points ? RecordKind::points
                                         : RecordKind::notes;
  append(file, {.run = run, .sequence = array ? array->sequence : 0, .kind = kind}, name, notes);
}

}  // namespace loom
