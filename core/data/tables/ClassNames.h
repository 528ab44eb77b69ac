#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace latentlens {

/// Class names in the order of the model's outputs.
std::vector<std::string> readClassNames(const std::filesystem::path &file);

} // namespace latentlens
