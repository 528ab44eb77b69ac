#pragma once

#include "core/data/common/Dataset.h"

#include <memory>

namespace latentlens {

/// Tells the format by content, and lists the samples without decoding them. The result is an ImageDataset or
/// a VectorDataset, and is never empty.
std::shared_ptr<const Dataset> openDataset(const std::filesystem::path &path,
                                           Progress &progress = Progress::none());

/// Whether openDataset() would read the file as a table, and not as one of the binary formats.
bool isTextFile(const std::filesystem::path &file);

struct NamedPath
{
    std::string name;
    std::filesystem::path path;
};

/// The sets in a folder that holds several, named train, val and test, in that order, and then any
/// others under their own names. Empty for any other path. The sets within one file, an .npz archive or a
/// table with a split column, get paths such as mnist.npz/train, which only openDataset() understands.
/// CIFAR's training batches get their folder's path.
std::vector<NamedPath> findSplits(const std::filesystem::path &path, Progress &progress = Progress::none());

/// What a set's path names on disk: itself, or for one of several sets in a file, as in mnist.npz/test, that
/// file.
inline std::filesystem::path storageOfSet(const std::filesystem::path &path)
{
    std::error_code ignored;
    return std::filesystem::is_regular_file(path.parent_path(), ignored) ? path.parent_path() : path;
}

/// Every file that opening and decoding the set reads: tables, labels, and images wherever they lie. Nothing
/// is decoded. Of a set that no longer opens, the files at or under its path.
std::vector<std::filesystem::path> filesOfSet(const std::filesystem::path &path,
                                              Progress &progress = Progress::none());

} // namespace latentlens
