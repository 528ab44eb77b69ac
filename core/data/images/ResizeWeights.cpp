#include "core/data/images/ResizeWeights.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numbers>
#include <span>

// The order of the floating-point operations here decides the last bit of each weight, and follows Pillow's.
namespace latentlens::data {
namespace {

using Interpolation = Preprocessing::Interpolation;

double sinc(double x)
{
    const double angle = x * std::numbers::pi;
    return x == 0 ? 1 : std::sin(angle) / angle;
}

double kernelRadius(Interpolation interpolation)
{
    switch (interpolation) {
    case Interpolation::Lanczos:
        return 3;
    case Interpolation::Bicubic:
        return 2;
    case Interpolation::Bilinear:
        return 1;
    default:
        return 0.5;
    }
}

double kernel(Interpolation interpolation, double x)
{
    const double distance = std::abs(x);
    switch (interpolation) {
    case Interpolation::Lanczos:
        return x >= -3 && x < 3 ? sinc(x) * sinc(x / 3) : 0;
    case Interpolation::Bicubic:
        // Keys's cubic, with a = -0.5.
        if (distance < 1)
            return (1.5 * distance - 2.5) * distance * distance + 1;
        return distance < 2 ? (((distance - 5) * distance + 8) * distance - 4) * -0.5 : 0;
    case Interpolation::Bilinear:
        return std::max(1 - distance, 0.0);
    default:
        return x > -0.5 && x <= 0.5 ? 1 : 0;
    }
}

ResizeWeights nearestWeights(const ResizeAxis &axis)
{
    ResizeWeights weights{.stride = 1};
    const double step = double(axis.from) / axis.to;
    // Pillow adds up the steps, and the rounding of that sum settles the ties.
    double position = step * 0.5;
    for (int pixel = 0; pixel < axis.first + axis.count; ++pixel) {
        if (pixel >= axis.first) {
            weights.runs.push_back({std::min(int(position), axis.from - 1), 1});
            weights.exact.push_back(1);
        }
        position += step;
    }
    return weights;
}

/// When shrinking, the kernel is widened by the same factor: that is the antialiasing.
ResizeWeights kernelWeights(const ResizeAxis &axis)
{
    const double step = double(float(axis.from)) / axis.to;
    const double widening = std::max(step, 1.0);
    const double narrowing = 1 / widening;
    const double reach = kernelRadius(axis.interpolation) * widening;
    ResizeWeights weights{.stride = int(std::ceil(reach)) * 2 + 1};
    weights.exact.resize(std::size_t(axis.count) * weights.stride);
    for (int pixel = 0; pixel < axis.count; ++pixel) {
        const double centre = (axis.first + pixel + 0.5) * step;
        const int start = std::clamp(int(std::floor(centre - reach + 0.5)), 0, axis.from - 1);
        const int length = std::clamp(int(std::floor(centre + reach + 0.5)), start + 1, axis.from) - start;
        const std::span run(&weights.exact[std::size_t(pixel) * weights.stride], length);
        double sum = 0;
        for (int tap = 0; tap < length; ++tap) {
            run[tap] = kernel(axis.interpolation, (start + tap - centre + 0.5) * narrowing);
            sum += run[tap];
        }
        for (double &weight : run)
            weight = sum != 0 ? weight / sum : weight;
        weights.runs.push_back({start, length});
    }
    return weights;
}

ResizeWeights computeWeights(const ResizeAxis &axis)
{
    ResizeWeights weights =
        axis.interpolation == Interpolation::Nearest ? nearestWeights(axis) : kernelWeights(axis);
    weights.fixed.reserve(weights.exact.size());
    for (const double weight : weights.exact)
        weights.fixed.push_back(
            std::int32_t(weight * (1 << ResizeWeights::fractionBits) + (weight < 0 ? -0.5 : 0.5)));
    const int start = weights.runs.front().start;
    weights.covered = {start, weights.runs.back().start + weights.runs.back().length - start};
    return weights;
}

} // namespace

std::shared_ptr<const ResizeWeights> weightsFor(const ResizeAxis &axis)
{
    thread_local std::deque<std::pair<ResizeAxis, std::shared_ptr<const ResizeWeights>>> recent;
    for (const auto &[known, weights] : recent) {
        if (known == axis)
            return weights;
    }
    auto weights = std::make_shared<const ResizeWeights>(computeWeights(axis));
    if (weights->exact.size() <= 1 << 15)
        recent.emplace_front(axis, weights);
    if (recent.size() > 32)
        recent.pop_back();
    return weights;
}

} // namespace latentlens::data
