#pragma once

#include <format>
#include <stdexcept>
#include <string>

#include "schema/pixelloom_generated.h"

namespace loom {

using wire::Fault;

/// An expected failure: bad input, or something that the machine lacks. Its text is for the user.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& reason) : std::runtime_error(reason), fault_(fault) {}
  [[nodiscard]] Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

template <class... Args>
[[noreturn]] void fail(Fault fault, std::format_string<Args...> reason, Args&&... args) {
  throw Error(fault, std::format(reason, std::forward<Args>(args)...));
}

}  // namespace loom
