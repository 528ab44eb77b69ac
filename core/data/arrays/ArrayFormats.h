#pragma once

#include "core/data/Dataset.h"
#include "core/data/common/Names.h"

#include <memory>

// The formats that keep a whole set in one or a few binary files.
namespace latentlens::data {

/// As many first bytes as it takes to tell any format.
inline constexpr std::size_t formatHeadLength = 1 << 15;

bool isCifar(std::string_view head);
bool isMatlab(std::string_view head);

/// The path is the one batch, or the folder of several.
std::shared_ptr<const Dataset> openCifar(const std::filesystem::path &path,
                                         std::span<const std::filesystem::path> batches, Progress &progress);
std::shared_ptr<const Dataset> openMatlab(const std::filesystem::path &file, Progress &progress);

/// The labels are looked for beside the file.
std::shared_ptr<const Dataset> openIdx(const std::filesystem::path &file, Progress &progress);
std::shared_ptr<const Dataset> openNpy(const std::filesystem::path &file, Progress &progress);

/// With a set's name, the arrays of other sets are passed over.
std::shared_ptr<const Dataset> openNpz(const std::filesystem::path &file, const std::string &set,
                                       Progress &progress);
/// The sets for which the archive has samples.
std::vector<std::string> setsInNpz(const std::filesystem::path &file);

} // namespace latentlens::data
