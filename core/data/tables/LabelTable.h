#pragma once

#include "core/data/Dataset.h"
#include "core/data/tables/ImageLocator.h"
#include "core/data/tables/Table.h"

#include <memory>

namespace latentlens::data {

/// The rows of a table of files and labels whose images are there.
struct ListedImages
{
    std::filesystem::path root;
    std::vector<std::string> keys;   ///< Paths from the root.
    std::vector<std::string> labels; ///< Empty if the table has no column of labels.
    std::vector<SkippedSample> skipped;
    std::vector<Finding> findings;
};

/// Whether a column's name or cells say that it names image files.
bool hasFileColumn(const Table &table);

/// Nothing if no column names images that can be found.
std::optional<ListedImages> listImages(const Table &table, Progress &progress);

/// Adds each entry's file once, or lists the entry as skipped. The locator has learnt its rule.
void addRows(const Table &table, ImageLocator &locator, std::span<const ImageLocator::Entry> entries,
             std::span<const std::int64_t> lines, ListedImages &images, Progress &progress);

/// Why listImages() gave nothing.
Error noImagesError(const Table &table);

std::shared_ptr<const Dataset> makeListedImages(DatasetInfo info, ListedImages images);
/// Adds the findings and the rows that were left out.
void describeListing(const ListedImages &images, DatasetInfo &info);

} // namespace latentlens::data
