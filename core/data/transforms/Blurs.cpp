#include "core/data/transforms/Effects.h"

#include <opencv2/imgproc.hpp>

#include <cmath>
#include <cstring>
#include <map>
#include <numbers>

// OpenCV's filters take longer to set up than a small network takes to run, and round by the processor.
namespace latentlens::data {
namespace {

struct Tap
{
    int x = 0;
    int y = 0;
    float weight = 0;
};

using Kernel = std::vector<Tap>;

constexpr int lanes = 8;
constexpr int block = 4 * lanes;

/// Works in whole blocks, so both buffers need one to spare.
LATENTLENS_VECTORISED void convolveFlat(const float *source, float *target, std::ptrdiff_t count,
                                        const Kernel &kernel, std::ptrdiff_t stride, int channels)
{
    // NOLINTBEGIN(modernize-use-using,modernize-use-auto): either would drop the loose alignment.
    typedef float Floats __attribute__((vector_size(lanes * sizeof(float)), aligned(4), may_alias));
    for (std::ptrdiff_t at = 0; at < count; at += block) {
        Floats first{};
        Floats second{};
        Floats third{};
        Floats fourth{};
        for (const Tap &tap : kernel) {
            const Floats *values = reinterpret_cast<const Floats *>(source + at + tap.y * stride +
                                                                    std::ptrdiff_t(tap.x) * channels);
            first += tap.weight * values[0];
            second += tap.weight * values[1];
            third += tap.weight * values[2];
            fourth += tap.weight * values[3];
        }
        Floats *sums = reinterpret_cast<Floats *>(target + at);
        sums[0] = first;
        sums[1] = second;
        sums[2] = third;
        sums[3] = fourth;
    }
    // NOLINTEND(modernize-use-using,modernize-use-auto)
}

LATENTLENS_VECTORISED void toFloats(const uchar *levels, float *values, std::ptrdiff_t count)
{
    std::copy_n(levels, count, values);
}

LATENTLENS_VECTORISED void toLevels(const float *values, uchar *levels, std::ptrdiff_t count)
{
    std::transform(values, values + count, levels, toLevel);
}

/// The padded image is one long row, whose results in the margins are dropped. A second kernel follows the
/// first, which must then lie within a row.
cv::Mat convolve(const cv::Mat &image, int border, const Kernel &kernel, const Kernel &second = {})
{
    int reach = 0;
    for (const Tap &tap : kernel)
        reach = std::max({reach, std::abs(tap.x), std::abs(tap.y)});
    cv::Mat padded;
    cv::copyMakeBorder(image, padded, reach, reach, reach, reach, border | cv::BORDER_ISOLATED);
    const int channels = image.channels();
    const std::ptrdiff_t margin = std::ptrdiff_t(reach) * channels;
    const std::ptrdiff_t stride = std::ptrdiff_t(padded.cols) * channels;
    const std::ptrdiff_t whole = stride * padded.rows;
    const std::ptrdiff_t size = whole + 2 * (margin + block);
    std::vector<float> buffers(2 * size);
    float *source = buffers.data();
    float *target = source + size;
    toFloats(padded.data, source, whole);
    const float *start = source + reach * stride + margin;
    if (!second.empty()) {
        convolveFlat(source + margin, target, whole, kernel, stride, channels);
        start = target + reach * stride;
        target = source;
    }
    const std::ptrdiff_t count = stride * image.rows;
    convolveFlat(start, target, count, second.empty() ? kernel : second, stride, channels);
    toLevels(target, padded.data, count);
    return padded(cv::Rect(0, 0, image.cols, image.rows)).clone();
}

Kernel normalised(Kernel kernel)
{
    float sum = 0;
    for (const Tap &tap : kernel)
        sum += tap.weight;
    // What is dropped is far below half a level.
    std::erase_if(kernel, [&](const Tap &tap) { return tap.weight < 2e-5F * sum; });
    for (Tap &tap : kernel)
        tap.weight /= sum;
    return kernel;
}

float bell(double distance, double sigma)
{
    return float(std::exp(-distance * distance / (2 * sigma * sigma)));
}

Kernel smoothedDisc(double radius, double smoothing)
{
    const int spread = radius <= 8 ? 1 : 2;
    const int reach = int(radius) + spread;
    Kernel kernel;
    for (int y = -reach; y <= reach; ++y) {
        for (int x = -reach; x <= reach; ++x) {
            Tap &tap = kernel.emplace_back(x, y);
            for (int down = -spread; down <= spread; ++down) {
                for (int across = -spread; across <= spread; ++across) {
                    if (std::hypot(x + across, y + down) <= radius)
                        tap.weight += bell(across, smoothing) * bell(down, smoothing);
                }
            }
        }
    }
    return normalised(std::move(kernel));
}

} // namespace

cv::Mat gaussianBlur(const cv::Mat &image, double sigma)
{
    const int reach = int(std::lround(4 * sigma));
    Kernel across;
    across.reserve(2 * reach + 1);
    for (int x = -reach; x <= reach; ++x)
        across.emplace_back(x, 0, bell(x, sigma));
    across = normalised(std::move(across));
    Kernel down = across;
    for (Tap &tap : down)
        std::swap(tap.x, tap.y);
    return convolve(image, cv::BORDER_REPLICATE, across, down);
}

cv::Mat defocus(const cv::Mat &image, double radius, double smoothing)
{
    // Five severities at each side from 64 to 224 pixels bound it.
    thread_local std::map<std::pair<double, double>, Kernel> discs;
    Kernel &disc = discs[{radius, smoothing}];
    if (disc.empty())
        disc = smoothedDisc(radius, smoothing);
    return convolve(image, cv::BORDER_REFLECT_101, disc);
}

cv::Mat motionBlur(const cv::Mat &image, double length, double sigma, double degrees)
{
    const double across = std::cos(degrees * std::numbers::pi / 180);
    const double down = std::sin(degrees * std::numbers::pi / 180);
    Kernel trail;
    for (int step = 0; step <= 2 * std::lround(length); ++step)
        trail.emplace_back(int(std::lround(step * across)), int(std::lround(step * down)), bell(step, sigma));
    return convolve(image, cv::BORDER_REPLICATE, normalised(std::move(trail)));
}

} // namespace latentlens::data
