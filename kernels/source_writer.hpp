#pragma once

#include <format>
#include <string>
#include <vector>

#include "kernels/cl_source.hpp"
#include "schema/ops.hpp"

namespace loom {

inline void replace_all(std::string& text, std::string_view from, std::string_view to) {
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = 0; (at = text.find(from, done)) != std::string::npos; done = at + from.size()) {
    result.append(text, done, at - done).append(to);
  }
  text = result.append(text, done);
}

/// An elementwise op on the given expressions, each of which may be repeated.
inline std::string op_code(Op op, std::vector<std::string> args) {
  args.resize(3);
  return std::vformat(describe(op).code, std::make_format_args(args[0], args[1], args[2]));
}

/// Collects macros and the body of network(). Only numbers and names of our own making come here.
class SourceWriter {
 public:
  void define(std::string_view name, const auto& value) {
    macros_ += std::format("#define {} {}\n", name, value);
  }

  template <class... Args>
  void line(std::format_string<Args...> format, Args&&... args) {
    body_ += std::format(format, std::forward<Args>(args)...) + "\n  ";
  }

  std::string fresh_name(std::string_view stem) { return std::format("{}{}", stem, names_++); }

  [[nodiscard]] std::string finish(std::initializer_list<std::string_view> files) const {
    std::string text = macros_;
    for (const std::string_view file : files) text += file;
    replace_all(text, "// GENERATED", body_);
    return text;
  }

 private:
  std::string macros_;
  std::string body_;
  std::size_t names_ = 0;
};

}  // namespace loom
