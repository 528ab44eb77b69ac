#pragma once

#include "core/model/Preprocessing.h"

#include <cstdint>
#include <memory>
#include <vector>

namespace latentlens::data {

/// One axis of a resize, of which only a window of the result is wanted.
struct ResizeAxis
{
    int from = 0;
    int to = 0;
    int first = 0;
    int count = 0;
    Preprocessing::Interpolation interpolation = Preprocessing::Interpolation::Bilinear;

    bool operator==(const ResizeAxis &) const = default;
};

/// For each wanted pixel, the run of source pixels that make it and their weights, as Pillow works them out.
struct ResizeWeights
{
    static constexpr int fractionBits = 22;

    struct Run
    {
        int start = 0;
        int length = 0;
    };

    std::vector<Run> runs;
    Run covered;    ///< All the source pixels that any run reads.
    int stride = 0; ///< The room that each run has in the lists of weights.
    std::vector<double> exact;
    std::vector<std::int32_t> fixed; ///< For 8-bit pixels.
};

/// Each thread keeps its last few, since a set's images mostly share a few sizes.
std::shared_ptr<const ResizeWeights> weightsFor(const ResizeAxis &axis);

} // namespace latentlens::data
