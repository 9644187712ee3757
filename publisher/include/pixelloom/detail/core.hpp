// The C interface, with owners and exceptions.
#pragma once

#include <c10/core/ScalarType.h>
#include <c10/util/Exception.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "pixelloom/trace.h"

namespace loom {

/// The model cannot be watched, or an option is wrong.
class WatchError : public std::runtime_error {
 public:
  WatchError(loom_status status, const std::string& reason) : std::runtime_error(reason), status_(status) {}
  [[nodiscard]] loom_status status() const { return status_; }

 private:
  loom_status status_;
};

namespace detail {

inline void check(loom_status status) {
  if (status != LOOM_OK) throw WatchError(status, loom_last_error());
}

inline std::string reason_of(const std::exception& error) {
  const auto* from_torch = dynamic_cast<const c10::Error*>(&error);
  return from_torch != nullptr ? from_torch->what_without_backtrace() : error.what();
}

/// A failure of `body` becomes the watch's last error.
template <class Body>
void reporting_to(loom_watch* watch, const Body& body) noexcept {
  try {
    body();
  } catch (const std::exception& error) {
    loom_watch_set_error(watch, reason_of(error).c_str());
  }
}

struct Release {
  void operator()(loom_watch* watch) const { loom_watch_close(watch); }
  void operator()(loom_trace* trace) const { loom_trace_free(trace); }
  void operator()(loom_network* network) const { loom_network_free(network); }
};

template <class T>
using Owned = std::unique_ptr<T, Release>;

inline loom_type type_of(c10::ScalarType type) {
  switch (type) {
    case c10::kFloat: return LOOM_FLOAT32;
    case c10::kDouble: return LOOM_FLOAT64;
    case c10::kHalf: return LOOM_FLOAT16;
    case c10::kBFloat16: return LOOM_BFLOAT16;
    case c10::kBool: return LOOM_BOOL;
    case c10::kByte: return LOOM_UINT8;
    case c10::kChar: return LOOM_INT8;
    case c10::kShort: return LOOM_INT16;
    case c10::kInt: return LOOM_INT32;
    case c10::kLong: return LOOM_INT64;
    default:
      throw WatchError(LOOM_UNSUPPORTED,
                       std::string("tensors of type ") + c10::toString(type) + " are not supported");
  }
}

}  // namespace detail
}  // namespace loom
