#pragma once

#include <cstdint>

namespace latentlens {

/// The small vector loops, for the best instruction set that this processor has.
struct Kernels
{
    /// Points and boxes come in blocks of this many, one dimension after another, aligned to a cache line.
    static constexpr int block = 32;

    /// In double precision, summed in an order that does not depend on the processor.
    double (*exactSquaredDistance)(const float *a, const float *b, std::int64_t dimensions);
    float (*squaredDistance)(const float *a, const float *b, std::int64_t dimensions);

    /// These two write a block's squared distances, and return a bit for each that is at most the limit.
    std::uint32_t (*pointsWithin)(const float *query, const float *points, int dimensions, float limit,
                                  float *distances);
    /// A box is a block of low ends and then one of high ends.
    std::uint32_t (*boxesWithin)(const float *query, const float *boxes, int dimensions, float limit,
                                 float *distances);

    /// The place of the least of a block's chosen distances, of which there is at least one. It ignores their
    /// last
    /// five bits, so the others are at least `leastShare` of it.
    int (*leastOf)(std::uint32_t chosen, const float *distances);
    static constexpr float leastShare = 1 - 0x1p-17F;

    /// Writes a - b and returns its squared length.
    float (*subtract)(const float *a, const float *b, std::int64_t dimensions, float *difference);
    void (*subtractInDouble)(const float *a, const double *b, std::int64_t dimensions, double *difference);

    /// Lists each i where offset + products[i] is not above limits[i], and returns how many. The count is a
    /// multiple of the block.
    int (*listNotAbove)(const float *products, float offset, const float *limits, int count, int *listed);

    /// The logarithm of the sum of exp(a[i] + b[i]).
    double (*logSumExp)(const double *a, const double *b, std::int64_t count);
};

const Kernels &kernels();

} // namespace latentlens
