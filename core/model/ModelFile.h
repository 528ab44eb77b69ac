#pragma once

#include "core/model/Backend.h"

#include <filesystem>

namespace latentlens {

/// Told by content. For a file that no back end reads, the Error says what it is instead.
ModelFormat identifyModel(const std::filesystem::path &file);

/// As ModelInfo::metadata, without a back end.
std::string readStoredMetadata(const std::filesystem::path &file);

/// Whether the file is meant as a model, even if it is cut off or of a kind that we cannot run.
bool isModelFile(const std::filesystem::path &file);

/// Whether the name ends as those of models usually do.
bool hasModelExtension(const std::filesystem::path &file);

} // namespace latentlens
