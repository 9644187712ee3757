#pragma once

#include <filesystem>

#include "schema/messages.hpp"

namespace loom {

/// True for .npy and false for .png. Throws for any other name.
bool holds_raw_outputs(const std::filesystem::path& path, std::string_view known = ".png or .npy");

/// Writes the format that the name asks for. A failure leaves an existing file as it was.
void save(const Screenshot& shot, const std::filesystem::path& path);

}  // namespace loom
