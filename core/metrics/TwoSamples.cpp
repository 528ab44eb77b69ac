#include "core/metrics/TwoSamples.h"

#include "core/metrics/Mean.h"

#include <boost/math/distributions/students_t.hpp>

#include <cmath>

namespace latentlens {
namespace {

double squaresOf(std::span<const double> values)
{
    const double mean = meanOf(values);
    double sum = 0;
    for (const double value : values)
        sum += (value - mean) * (value - mean);
    return sum;
}

} // namespace

MeanDifference compareMeans(std::span<const double> first, std::span<const double> second)
{
    if (first.size() < 2 || second.size() < 2)
        return {NAN, NAN};
    const double difference = meanOf(first) - meanOf(second);
    if (difference == 0)
        return {1, 0};
    const auto freedom = double(first.size() + second.size() - 2);
    const double effect = difference / std::sqrt((squaresOf(first) + squaresOf(second)) / freedom);
    if (!std::isfinite(effect))
        return {std::isnan(effect) ? NAN : 0, effect};
    const double t = std::abs(effect) / std::sqrt(1 / double(first.size()) + 1 / double(second.size()));
    return {2 * boost::math::cdf(boost::math::students_t(freedom), -t), effect};
}

} // namespace latentlens
