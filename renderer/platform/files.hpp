// Files that only their owner may read.
#pragma once

#include <filesystem>
#include <span>

namespace loom {

/// A new file that grows at its end. Each call throws an Error that names the file and the cause.
class PrivateFile {
 public:
  /// Fails if there is one already.
  explicit PrivateFile(std::filesystem::path path);
  ~PrivateFile();
  PrivateFile(const PrivateFile&) = delete;
  PrivateFile& operator=(const PrivateFile&) = delete;

  /// Writes all the parts or, if it throws, none. Nothing is buffered, so they survive a kill.
  void append(std::initializer_list<std::span<const char>> parts);
  /// So that they survive a loss of power too.
  void sync() const;
  /// Takes the place of whatever is there, in one step.
  void move_to(const std::filesystem::path& path);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  [[noreturn]] void fail_to(std::string_view verb, int code) const;

  std::filesystem::path path_;
  int descriptor_;
  std::uint64_t size_ = 0;
};

/// Where the renderer keeps what it remembers between starts. It may not exist yet.
std::filesystem::path state_folder();

}  // namespace loom
