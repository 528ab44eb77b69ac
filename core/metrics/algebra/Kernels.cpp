#include "core/metrics/algebra/Kernels.h"

#include <algorithm>
#include <bit>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/metrics/algebra/Kernels.cpp"
// This one must come first.
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace latentlens::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
using Doubles = hn::CappedTag<double, 8>;
constexpr int lanes = int(hn::MaxLanes(Floats()));
constexpr int doubleLanes = int(hn::MaxLanes(Doubles()));
constexpr int block = Kernels::block;

double exactSquaredDistance(const float *a, const float *b, std::int64_t dimensions)
{
    const Doubles tag;
    const hn::Rebind<float, Doubles> narrow;
    hn::Vec<Doubles> sums[8 / doubleLanes];
    for (auto &sum : sums)
        sum = hn::Zero(tag);
    std::int64_t d = 0;
    while (d + 8 <= dimensions) {
#pragma GCC unroll 8
        for (auto &sum : sums) {
            const auto gap = hn::Sub(hn::PromoteTo(tag, hn::LoadU(narrow, a + d)),
                                     hn::PromoteTo(tag, hn::LoadU(narrow, b + d)));
            sum = hn::Add(sum, hn::Mul(gap, gap));
            d += doubleLanes;
        }
    }
    double parts[8];
    for (int i = 0; i < 8 / doubleLanes; ++i)
        hn::StoreU(sums[i], tag, parts + i * doubleLanes);
    double total =
        ((parts[0] + parts[1]) + (parts[2] + parts[3])) + ((parts[4] + parts[5]) + (parts[6] + parts[7]));
    for (; d < dimensions; ++d)
        total += (double(a[d]) - b[d]) * (double(a[d]) - b[d]);
    return total;
}

template <bool Keep>
HWY_INLINE float sumSquaredGaps(const float *a, const float *b, std::int64_t dimensions, float *gaps)
{
    const Floats tag;
    hn::Vec<Floats> sums[2] = {hn::Zero(tag), hn::Zero(tag)};
    std::int64_t d = 0;
    while (d + 2 * lanes <= dimensions) {
#pragma GCC unroll 2
        for (auto &sum : sums) {
            const auto gap = hn::Sub(hn::LoadU(tag, a + d), hn::LoadU(tag, b + d));
            if constexpr (Keep)
                hn::StoreU(gap, tag, gaps + d);
            sum = hn::MulAdd(gap, gap, sum);
            d += lanes;
        }
    }
    float total = hn::ReduceSum(tag, hn::Add(sums[0], sums[1]));
    for (; d < dimensions; ++d) {
        const float gap = a[d] - b[d];
        if constexpr (Keep)
            gaps[d] = gap;
        total += gap * gap;
    }
    return total;
}

float squaredDistance(const float *a, const float *b, std::int64_t dimensions)
{
    return sumSquaredGaps<false>(a, b, dimensions, nullptr);
}

float subtract(const float *a, const float *b, std::int64_t dimensions, float *difference)
{
    return sumSquaredGaps<true>(a, b, dimensions, difference);
}

void subtractInDouble(const float *a, const double *b, std::int64_t dimensions, double *difference)
{
    const Doubles tag;
    std::int64_t d = 0;
    for (; d + doubleLanes <= dimensions; d += doubleLanes) {
        const auto wide = hn::PromoteTo(tag, hn::LoadU(hn::Rebind<float, Doubles>(), a + d));
        hn::StoreU(hn::Sub(wide, hn::LoadU(tag, b + d)), tag, difference + d);
    }
    for (; d < dimensions; ++d)
        difference[d] = a[d] - b[d];
}

template <bool Boxes>
std::uint32_t blockWithin(const float *query, const float *values, int dimensions, float limit,
                          float *distances)
{
    const Floats tag;
    hn::Vec<Floats> sums[block / lanes];
#pragma GCC unroll 8
    for (auto &sum : sums)
        sum = hn::Zero(tag);
    for (int d = 0; d < dimensions; ++d) {
        const auto at = hn::Set(tag, query[d]);
#pragma GCC unroll 8
        for (int i = 0; i < block / lanes; ++i) {
            auto nearest = hn::Load(tag, values + d * block + i * lanes);
            if constexpr (Boxes)
                nearest = hn::Min(hn::Max(nearest, at),
                                  hn::Load(tag, values + (dimensions + d) * block + i * lanes));
            const auto gap = hn::Sub(at, nearest);
            sums[i] = hn::MulAdd(gap, gap, sums[i]);
        }
    }
    std::uint32_t within = 0;
#pragma GCC unroll 8
    for (int i = 0; i < block / lanes; ++i) {
        hn::StoreU(sums[i], tag, distances + i * lanes);
        within |= std::uint32_t(hn::BitsFromMask(tag, hn::Le(sums[i], hn::Set(tag, limit)))) << (i * lanes);
    }
    return within;
}

int listNotAbove(const float *products, float offset, const float *limits, int count, int *listed)
{
    const Floats tag;
    int found = 0;
    for (int first = 0; first < count; first += block) {
        std::uint32_t above = 0;
#pragma GCC unroll 8
        for (int i = 0; i < block; i += lanes) {
            const auto value = hn::Add(hn::LoadU(tag, products + first + i), hn::Set(tag, offset));
            above |= std::uint32_t(hn::BitsFromMask(tag, hn::Gt(value, hn::LoadU(tag, limits + first + i))))
                     << i;
        }
        for (std::uint32_t rest = ~above; rest != 0; rest &= rest - 1)
            listed[found++] = first + std::countr_zero(rest);
    }
    return found;
}

double logSumExp(const double *a, const double *b, std::int64_t count)
{
    const Doubles tag;
    const std::int64_t whole = count - count % doubleLanes;
    auto peaks = hn::Set(tag, -HUGE_VAL);
    for (std::int64_t i = 0; i < whole; i += doubleLanes)
        peaks = hn::Max(peaks, hn::Add(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i)));
    double peak = hn::ReduceMax(tag, peaks);
    for (std::int64_t i = whole; i < count; ++i)
        peak = std::max(peak, a[i] + b[i]);

    const auto negligible = hn::Set(tag, -40);
    auto sums = hn::Zero(tag);
    for (std::int64_t i = 0; i < whole; i += doubleLanes) {
        const auto exponent =
            hn::Sub(hn::Add(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i)), hn::Set(tag, peak));
        if (!hn::AllTrue(tag, hn::Lt(exponent, negligible)))
            sums = hn::Add(sums, hn::Exp(tag, hn::Max(exponent, negligible)));
    }
    double sum = hn::ReduceSum(tag, sums);
    for (std::int64_t i = whole; i < count; ++i)
        sum += std::exp(a[i] + b[i] - peak);
    return peak + std::log(sum);
}

/// Floats that are not negative order as their bits do, which leaves room for each one's place in the low
/// bits.
int leastOf(std::uint32_t chosen, const float *distances)
{
    const hn::RebindToUnsigned<Floats> tag;
    auto least = hn::Set(tag, ~0U);
#pragma GCC unroll 8
    for (int first = 0; first < block; first += lanes) {
        const auto places = hn::Iota(tag, first);
        const auto bits = hn::BitCast(tag, hn::LoadU(Floats(), distances + first));
        const auto keys = hn::Or(hn::And(bits, hn::Set(tag, 0x7fffffe0U)), places);
        const auto passedOver = hn::TestBit(hn::Set(tag, ~chosen), hn::Shl(hn::Set(tag, 1U), places));
        least = hn::Min(least, hn::Or(keys, hn::VecFromMask(tag, passedOver)));
    }
    return int(hn::ReduceMin(tag, least) % block);
}

Kernels makeKernels()
{
    return {exactSquaredDistance, squaredDistance, blockWithin<false>, blockWithin<true>, leastOf, subtract,
            subtractInDouble,     listNotAbove,    logSumExp};
}

} // namespace
} // namespace latentlens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace latentlens {

HWY_EXPORT(makeKernels);

const Kernels &kernels()
{
    static const Kernels best = HWY_DYNAMIC_DISPATCH(makeKernels)();
    return best;
}

} // namespace latentlens
#endif
