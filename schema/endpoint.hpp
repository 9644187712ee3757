// Where a renderer listens. endpoint_posix.cpp holds what depends on the operating system.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace loom {

class Endpoint {
 public:
  /// `requested`, or else PIXELLOOM_ENDPOINT, or else the user's own socket; of a list, the first. Throws if
  /// any is unusable.
  explicit Endpoint(std::string requested = {}) : Endpoint(list(std::move(requested)).front()) {}
  /// The same, but all of a list with commas, each once.
  static std::vector<Endpoint> list(std::string requested);

  [[nodiscard]] const std::string& address() const { return address_; }
  [[nodiscard]] std::filesystem::path path() const;
  [[nodiscard]] bool is_default() const { return is_default_; }
  /// Whether a process accepts connections there now, even a frozen one. It never blocks.
  [[nodiscard]] bool has_listener() const;

 private:
  Endpoint(std::string address, bool is_default);
  /// A socket in a folder that only this user can enter, made if need be.
  static std::filesystem::path private_socket();

  std::string address_;
  bool is_default_ = false;
};

}  // namespace loom
