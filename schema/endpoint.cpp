#include "schema/endpoint.hpp"

#include <cstdlib>

#include "schema/error.hpp"

namespace loom {
namespace {

constexpr std::string_view scheme = "ipc://";
constexpr std::size_t longest_path = 107;  // sockaddr_un::sun_path, less its terminator.

}  // namespace

Endpoint::Endpoint(std::string requested) : address_(std::move(requested)) {
  if (const char* variable = std::getenv("PIXELLOOM_ENDPOINT"); address_.empty() && variable != nullptr) {
    address_ = variable;
  }
  is_default_ = address_.empty();
  if (is_default_) address_ = std::string(scheme) + private_socket().string();

  if (address_.starts_with("tcp://")) {
    fail(Fault::Unsupported,
         "endpoint '{}' would carry weights unencrypted; use ipc://PATH, and forward that "
         "socket with ssh to reach another machine",
         address_);
  }
  // "@" and "*" start ZeroMQ's abstract and wildcard names, which file permissions cannot protect.
  if (!address_.starts_with(scheme) || address_.size() == scheme.size() || address_[scheme.size()] == '@' ||
      address_[scheme.size()] == '*') {
    fail(Fault::Invalid, "endpoint '{}' is not understood; write it as ipc://PATH", address_);
  }
  // Absolute, so that a process that changes its folder still finds the same renderer.
  address_ = std::string(scheme) + std::filesystem::absolute(path()).string();
  if (address_.size() - scheme.size() > longest_path) {
    fail(Fault::Invalid, "the path of endpoint '{}' is over {} bytes; choose a shorter one", address_,
         longest_path);
  }
}

std::filesystem::path Endpoint::path() const { return address_.substr(scheme.size()); }

}  // namespace loom
