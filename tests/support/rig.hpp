#pragma once

#include <nlohmann/json.hpp>

#include "publisher/core/link.hpp"
#include "renderer/client/client.hpp"
#include "renderer/views/scene.hpp"
#include "tests/support/process.hpp"

namespace loom::test {

/// A private endpoint, and a real renderer process on it.
class Rig {
 public:
  /// Kills any earlier one, and returns once the new one listens.
  void start(const std::vector<std::string>& options = {"--headless", "--size", "64x48"},
             const std::vector<std::string>& environment = {});
  void kill() { renderer.reset(); }

  [[nodiscard]] nlohmann::json status() const {
    return nlohmann::json::parse(Client(Endpoint(endpoint)).status());
  }
  /// Whether the value at a JSON pointer into the status comes to be `expected`.
  [[nodiscard]] bool reports(const std::string& pointer, const nlohmann::json& expected) const;

  [[nodiscard]] std::vector<std::uint8_t> pixels(Size size, View view = View::Auto,
                                                 const std::string& stream = {}) const;
  /// One plane for each output.
  [[nodiscard]] std::vector<float> field(Size size) const;

  /// Starts one of our programs against this endpoint.
  [[nodiscard]] std::unique_ptr<Process> launch(std::vector<std::string> command,
                                                std::vector<std::string> environment = {}) const;

  const TempFolder folder;
  const std::string endpoint = "ipc://" + folder / "socket";
  std::unique_ptr<Process> renderer;
};

/// The core's link, fed with ready-made snapshots.
class TestPublisher : public Link {
 public:
  explicit TestPublisher(const Rig& rig, std::string name = "test")
      : Link(Endpoint(rig.endpoint), std::move(name)) {}

  void publish(const Snapshot& snapshot, std::int64_t step) {
    draft() = snapshot;
    draft().step = step;
    post();
  }
};

}  // namespace loom::test
