#pragma once

#include "core/data/common/Dataset.h"
#include "core/data/tables/TextTable.h"

#include <memory>

namespace latentlens::data {

/// The cells of one or more columns, in double precision. A missing value is NaN.
RowMatrixD readNumbers(const TextTable &table, std::span<const Column> columns, Progress &progress);

/// The labels are in a column, or in a file beside the table.
std::shared_ptr<const Dataset> openVectorTable(DatasetInfo info, const TextTable &table,
                                               const std::optional<Column> &list, Progress &progress);

} // namespace latentlens::data
