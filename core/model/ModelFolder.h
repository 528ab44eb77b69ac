#pragma once

#include <filesystem>
#include <vector>

namespace latentlens {

/// The models directly in a folder, sorted. A Hugging Face cache entry stands for its current snapshot.
std::vector<std::filesystem::path> modelsInFolder(const std::filesystem::path &folder);

/// The path itself, or the one model of a folder. An Error if a folder has none, or several different ones.
std::filesystem::path findModelFile(const std::filesystem::path &path);

} // namespace latentlens
