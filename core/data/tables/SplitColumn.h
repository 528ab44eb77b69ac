#pragma once

#include "core/data/tables/TextTable.h"

namespace latentlens::data {

/// Whether, by the first rows, the column may assign the rows to sets.
bool maySplitRows(const Column &column);

/// Reads all rows if a column may. Nothing if none does.
std::optional<SplitColumn> findSplitColumn(const TextTable &table, Progress &progress);

/// Keeps the rows of the named set. Without a name, refuses a table that holds several.
void chooseSet(TextTable &table, const std::string &name, Progress &progress);

} // namespace latentlens::data
