#include "publisher/core/mailbox.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

namespace loom::test {
namespace {

TEST(Mailbox, ReaderSeesWholeValuesInOrderAndEndsOnTheLast) {
  constexpr int last = 200000;
  Mailbox<std::array<int, 64>> mailbox;
  const std::jthread writer([&] {
    for (int i = 1; i <= last; ++i) {
      mailbox.draft().fill(i);
      mailbox.post();
    }
  });
  for (int seen = 0; seen < last;) {
    const auto& value = mailbox.newest();
    ASSERT_GE(value[0], seen);
    seen = value[0];
    ASSERT_EQ(std::ranges::count(value, seen), std::ssize(value));
  }
}

}  // namespace
}  // namespace loom::test
