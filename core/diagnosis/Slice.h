#pragma once

#include "core/diagnosis/Problem.h"
#include "core/diagnosis/SliceCandidates.h"

namespace latentlens {

/// A candidate that fails more often than chance explains.
struct Slice
{
    const SliceCandidates::Candidate *candidate = nullptr;
    std::vector<int> rows; ///< Without those of any class that it holds whole.
    std::int64_t errors = 0;
    double restErrorRate = 0; ///< Of the others in its classes, weighted as the classes are in it.
    float surprise = 0;

    double errorRate() const { return double(errors) / double(rows.size()); }
};

/// Names it, orders its samples, and says how much of training is like it.
Problem describeSlice(const Slice &slice, const SliceCandidates &candidates, Evidence &evidence, int set);

} // namespace latentlens
