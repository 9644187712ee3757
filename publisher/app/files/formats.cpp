#include <array>
#include <format>
#include <fstream>

#include "publisher/app/files/loaded_model.hpp"

namespace loom {

LoadedModel load_model(const std::filesystem::path& path, std::vector<std::filesystem::path>& sources) {
  constexpr std::uintmax_t most_bytes = std::uintmax_t{512} << 20;
  std::error_code problem;
  const std::uintmax_t size = std::filesystem::file_size(path, problem);
  if (problem) throw std::runtime_error(problem.message());
  if (size == 0) throw std::runtime_error("it is empty");
  std::array<char, 16> start{};
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(std::generic_category().message(errno));
  file.read(start.data(), start.size());
  const std::string_view head(start.data(), start.size());

  // A length of 8 bytes, then JSON.
  if (head.substr(4).starts_with(std::string_view("\0\0\0\0{", 5))) {
    throw std::runtime_error(std::format(
        "a safetensors file holds weights but no activations, so it defines no function; {}", how_to_export));
  }
  if (head.starts_with('\x80') && head[1] >= 2 && head[1] <= 5) {
    throw std::runtime_error(std::format(
        "it is a Python pickle, which could run any code and is never opened, and a state dict holds no "
        "activations; {} (for scikit-learn, use skl2onnx)",
        how_to_export));
  }
  if (size > most_bytes)
    throw std::runtime_error(std::format("it has {} bytes; the limit is {}", size, most_bytes));
  return head.starts_with("PK\3\4") ? load_torchscript(path) : load_onnx(path, sources);
}

}  // namespace loom
