#include "schema/endpoint.hpp"

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "schema/error.hpp"

namespace loom {
namespace {

constexpr std::string_view scheme = "ipc://";
constexpr std::size_t longest_path = 107;  // sockaddr_un::sun_path, less its terminator.

}  // namespace

std::vector<Endpoint> Endpoint::list(std::string requested) {
  if (const char* variable = std::getenv("PIXELLOOM_ENDPOINT"); requested.empty() && variable != nullptr) {
    requested = variable;
  }
  if (requested.empty()) return {Endpoint(std::string(scheme) + private_socket().string(), true)};

  std::vector<Endpoint> endpoints;
  for (const auto part : std::views::split(requested, ',')) {
    std::string address(part.begin(), part.end());
    address.erase(address.find_last_not_of(' ') + 1).erase(0, address.find_first_not_of(' '));
    if (address.empty()) fail(Fault::Invalid, "the list of endpoints '{}' has an empty entry", requested);
    Endpoint endpoint(std::move(address), false);
    const auto is_same = [&](const Endpoint& other) {
      return other.path().lexically_normal() == endpoint.path().lexically_normal();
    };
    if (std::ranges::none_of(endpoints, is_same)) endpoints.push_back(std::move(endpoint));
  }
  return endpoints;
}

Endpoint::Endpoint(std::string address, bool is_default)
    : address_(std::move(address)), is_default_(is_default) {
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
