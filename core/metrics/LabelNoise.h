#pragma once

#include "core/base/Matrix.h"
#include "core/base/Progress.h"

#include <span>
#include <vector>

namespace latentlens {

struct LabelDoubt
{
    float chance = 0; ///< That the label is wrong.
    int likeliest = noClass;
};

/// For each row, by a linear probe that has not seen it. All rows have a label. The share of wrong labels is
/// estimated for each part, so the same evidence weighs less in one that is clean.
std::vector<LabelDoubt> doubtLabels(const RowsView &vectors, std::span<const int> labels, int classCount,
                                    std::span<const std::size_t> partEnds, std::uint64_t seed,
                                    Progress &progress);

} // namespace latentlens
