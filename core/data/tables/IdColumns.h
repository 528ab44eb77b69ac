#pragma once

#include "core/data/tables/TextTable.h"

namespace latentlens::data {

/// Whether a name such as "patient_id" or "fold" says that it tells whose the row is, and measures nothing.
/// Such a column has no role of its own, since in a table of files "species_id" holds the labels.
bool isNamedAsId(const Column &column);

/// What each row is called: its cell in the first column of files or ids that tells all rows apart, or its
/// cells in all of them. Empty if they do not. A mere count of the rows is no id.
std::vector<std::string> readIds(const TextTable &table, Progress &progress);

/// Refuses a column of the vector that by its content may hold ids.
void refuseUnnamedIds(const TextTable &table, std::span<const Column> values, Progress &progress);

} // namespace latentlens::data
