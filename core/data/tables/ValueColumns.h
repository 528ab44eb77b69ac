#pragma once

#include "core/data/tables/TextTable.h"

// Which columns of a table make its vectors.
namespace latentlens::data {

/// The columns of numbers that have no other role. If many belong to one numbered family, such as z0, z1 and
/// z2, only those.
std::vector<Column> valueColumns(const TextTable &table);

/// Whether all its fractions are sizes or places of boxes, and another column may name their images.
bool mayHoldBoxes(const TextTable &table);

/// Refuses a choice of values that leaves out columns with as good a claim.
void refuseUnclearValues(const TextTable &table, std::span<const Column> values);

} // namespace latentlens::data
