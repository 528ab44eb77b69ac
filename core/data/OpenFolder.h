#pragma once

#include "core/data/common/Dataset.h"

#include <memory>

namespace latentlens::data {

/// Works out which one set a folder holds: batches, images with a table, class folders, or a single data
/// file.
std::shared_ptr<const Dataset> openFolder(const std::filesystem::path &folder, Progress &progress);

/// Throws, naming their paths, if the path holds several sets.
void refuseSeveralSets(const std::filesystem::path &path, Progress &progress);

} // namespace latentlens::data
