#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace loom {

/// Follows the variables of straight-line code, to tell how many registers they need at once.
class LiveRegisters {
 public:
  enum class Variable : std::uint32_t {};  // NOLINT(performance-enum-size): an index

  Variable declare(std::string name, std::uint32_t registers) {
    lives_.push_back({std::move(name), registers, lives_.size()});
    return static_cast<Variable>(lives_.size() - 1);
  }

  /// Its name. It now overlaps with all that has been declared so far.
  std::string use(Variable variable) {
    Life& life = lives_[static_cast<std::size_t>(variable)];
    life.outlasts = lives_.size() - 1;
    return life.name;
  }

  [[nodiscard]] std::uint32_t peak() const {
    std::vector<std::uint32_t> freed(lives_.size());
    std::uint32_t live = 0;
    std::uint32_t most = 0;
    for (std::size_t i = 0; i < lives_.size(); ++i) {
      live += lives_[i].registers;
      most = std::max(most, live);
      freed[lives_[i].outlasts] += lives_[i].registers;
      live -= freed[i];
    }
    return most;
  }

 private:
  struct Life {
    std::string name;
    std::uint32_t registers;
    /// The newest variable at its last use.
    std::size_t outlasts;
  };
  std::vector<Life> lives_;
};

}  // namespace loom
