#include <fcntl.h>
#include <unistd.h>

#include "renderer/platform/files.hpp"
#include "schema/error.hpp"

namespace loom {

PrivateFile::PrivateFile(std::filesystem::path path)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600)) {
  if (descriptor_ < 0) fail_to("create", errno);
}

PrivateFile::~PrivateFile() { close(descriptor_); }

void PrivateFile::fail_to(std::string_view verb, int code) const {
  fail(Fault::Unavailable, "cannot {} {}: {}", verb, path_.string(), std::generic_category().message(code));
}

void PrivateFile::append(std::initializer_list<std::span<const char>> parts) {
  std::uint64_t size = size_;
  for (std::span<const char> part : parts) {
    size += part.size();
    while (!part.empty()) {
      const ssize_t written = write(descriptor_, part.data(), part.size());
      if (const int code = errno; written < 0 && code != EINTR) {
        std::ignore = ftruncate(descriptor_, static_cast<off_t>(size_));
        fail_to("write", code);
      }
      part = part.subspan(std::max<ssize_t>(written, 0));
    }
  }
  size_ = size;
}

void PrivateFile::sync() const {
  if (fdatasync(descriptor_) != 0) fail_to("write", errno);
}

void PrivateFile::move_to(const std::filesystem::path& path) {
  if (std::rename(path_.c_str(), path.c_str()) != 0) fail_to("rename", errno);
  path_ = path;
}

std::filesystem::path state_folder() {
  if (const char* state = std::getenv("XDG_STATE_HOME"); state != nullptr && *state == '/')
    return std::filesystem::path(state) / "pixelloom";
  const char* home = std::getenv("HOME");
  if (home == nullptr) fail(Fault::Unavailable, "neither XDG_STATE_HOME nor HOME is set");
  return std::filesystem::path(home) / ".local/state/pixelloom";
}

}  // namespace loom
