#pragma once

#include "core/data/Dataset.h"
#include "core/data/common/Names.h"

#include <memory>

// The formats that keep a whole set in one or a few binary files.
namespace latentlens {

/// The labels are looked for beside the file.
std::shared_ptr<const Dataset> openIdx(const std::filesystem::path &file, Progress &progress);
std::shared_ptr<const Dataset> openNpy(const std::filesystem::path &file, Progress &progress);

/// With a split, only the arrays whose names mention it are looked at.
std::shared_ptr<const Dataset> openNpz(const std::filesystem::path &file, std::optional<Split> split,
                                       Progress &progress);
/// The splits for which the archive has samples.
std::vector<Split> splitsInNpz(const std::filesystem::path &file);

} // namespace latentlens
