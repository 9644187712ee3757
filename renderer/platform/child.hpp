#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace loom {

/// A program from PATH, with our standard error, that reads what we write.
class Child {
 public:
  /// Throws if it cannot be started.
  explicit Child(std::vector<std::string> command);
  /// Kills it, unless it has finished.
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  /// False once it has stopped reading.
  [[nodiscard]] bool write(std::span<const std::uint8_t> bytes) const;
  /// Ends its input and waits. Returns whether it succeeded.
  [[nodiscard]] bool finish();

 private:
  int id_ = 0;
  int input_ = -1;
};

}  // namespace loom
