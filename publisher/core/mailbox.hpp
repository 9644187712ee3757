#pragma once

#include <array>
#include <atomic>

namespace loom {

/// Hands the newest value from one writer to one reader. Neither ever waits, and values in between are
/// skipped. It costs three slots: the writer's, the reader's, and the newest finished one.
template <class T>
class Mailbox {
 public:
  /// The writer's slot, still holding some older value so that its memory can be reused.
  T& draft() { return slots_[writing_]; }
  void post() { writing_ = between_.exchange(writing_ | fresh) & ~fresh; }

  /// The newest posted value, which stays put until the next call. A default one before the first.
  const T& newest() {
    if ((between_.load() & fresh) != 0) reading_ = between_.exchange(reading_) & ~fresh;
    return slots_[reading_];
  }

 private:
  static constexpr unsigned fresh = 4;
  std::array<T, 3> slots_{};
  unsigned writing_ = 0;
  std::atomic<unsigned> between_ = 1;
  unsigned reading_ = 2;
};

}  // namespace loom
