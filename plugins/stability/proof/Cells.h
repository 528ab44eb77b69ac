#pragma once

#include <algorithm>
#include <limits>

namespace latentlens::stability {

/// A node's test: the cells up to the cut go left.
struct Split
{
    int axis = 0;
    int cut = 0;
    bool missingGoesLeft = false;
};

/// What is left of one axis: a run of cells with both ends, and perhaps the missing value.
struct Cells
{
    int low = std::numeric_limits<int>::max();
    int high = -1;
    bool missing = false;

    /// An empty run has the ends above, which reach neither side of any cut.
    static Cells of(int low, int high, bool missing)
    {
        return low <= high ? Cells{low, high, missing} : Cells{.missing = missing};
    }

    bool hasValues() const { return low <= high; }
    bool reachLeft(const Split &split) const
    {
        return low <= split.cut || (missing && split.missingGoesLeft);
    }
    bool reachRight(const Split &split) const
    {
        return high > split.cut || (missing && !split.missingGoesLeft);
    }
    bool straddle(const Split &split) const { return reachLeft(split) && reachRight(split); }

    /// The ends may cross, which shows the cuts that are in the way.
    Cells clipped(const Split &split, bool isLeft) const
    {
        return {isLeft ? low : std::max(low, split.cut + 1), isLeft ? std::min(high, split.cut) : high,
                missing && split.missingGoesLeft == isLeft};
    }
    Cells side(const Split &split, bool isLeft) const
    {
        const Cells part = clipped(split, isLeft);
        return of(part.low, part.high, part.missing);
    }
};

} // namespace latentlens::stability
