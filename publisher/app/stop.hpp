#pragma once

#include <csignal>

namespace loom {

/// Set by SIGINT and SIGTERM, so that a watch can deliver its last publish before the process ends.
inline volatile std::sig_atomic_t stop_requested = 0;

inline void catch_stop_signals() {
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, [](int) { stop_requested = 1; });
}

}  // namespace loom
