#pragma once

#include "core/data/tables/TextTable.h"
#include "core/table/SampleColumn.h"

namespace latentlens::data {

/// The columns that are not among those with a role, for each data row. One that is all blank, assigns the
/// rows to sets or has no name is left out.
std::vector<SampleColumn> readMetadata(const TextTable &table, std::span<const Column> used,
                                       Progress &progress);

} // namespace latentlens::data
