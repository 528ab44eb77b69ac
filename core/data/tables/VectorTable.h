#pragma once

#include "core/data/Dataset.h"
#include "core/data/tables/Table.h"

#include <memory>

namespace latentlens::data {

/// The cells of one or more columns, in double precision. A missing value is NaN.
RowMatrixD readNumbers(const Table &table, std::span<const Column> columns, Progress &progress);

/// The labels are in a column, or in a file beside the table.
std::shared_ptr<const Dataset> openVectorTable(DatasetInfo info, const Table &table, Progress &progress);

} // namespace latentlens::data
