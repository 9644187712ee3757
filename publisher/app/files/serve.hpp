#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace loom {

struct FileOptions {
  std::filesystem::path path;
  /// By default the file's own.
  std::string name;
  std::string endpoint;
  std::string view;
  /// One count, or "NAME:LOW:HIGH[:BASE]" for the first inputs.
  std::vector<std::string> inputs;
  /// Whether to publish again whenever the file changes.
  bool watch = false;
};

/// Publishes a model file until a signal stops it.
void serve_file(const FileOptions& options);

}  // namespace loom
