#pragma once

#include "core/data/Dataset.h"

#include <memory>

namespace latentlens {

/// Works out which one set a folder holds: batches, images with a table, class folders, or a single data
/// file.
std::shared_ptr<const Dataset> openFolder(const std::filesystem::path &folder, Progress &progress);

/// The error for a path that holds several sets, if it does.
void refuseSeveralSets(const std::filesystem::path &path);

} // namespace latentlens
