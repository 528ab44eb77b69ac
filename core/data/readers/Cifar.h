#pragma once

#include "core/data/common/Dataset.h"

namespace latentlens::data {

bool isCifar(std::string_view head);

/// The path is the one batch, or the folder of several.
std::shared_ptr<const Dataset> openCifar(const std::filesystem::path &path,
                                         std::span<const std::filesystem::path> batches, Progress &progress);

} // namespace latentlens::data
