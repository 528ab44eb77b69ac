#pragma once

#include "core/extraction/LatentTable.h"

#include <filesystem>

namespace latentlens {

/// A LatentTable as .npy files in a run's folder. docs/project-format.md describes them.
void writeTable(const std::filesystem::path &folder, const LatentTable &table);

/// Refuses files that do not agree with each other or with the class count.
LatentTable readTable(const std::filesystem::path &folder, int classCount);

} // namespace latentlens
