#include "core/data/images/Resize.h"

#include "core/data/images/ResizeWeights.h"

#include <algorithm>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace latentlens::data {
namespace {

constexpr int fractionBits = ResizeWeights::fractionBits;
constexpr std::int32_t half = 1 << (fractionBits - 1);

uchar weightedSum(const uchar *pixels, std::size_t step, const ResizeWeights &weights, std::size_t run)
{
    const std::int32_t *weight = &weights.fixed[run * weights.stride];
    std::int32_t sum = half;
    for (int tap = 0; tap < weights.runs[run].length; ++tap)
        sum += pixels[tap * step] * weight[tap];
    return uchar(std::clamp(sum >> fractionBits, 0, 255));
}

/// Clipped after each pass, as 8 bits are, so that both depths show the same picture.
float weightedSum(const float *pixels, std::size_t step, const ResizeWeights &weights, std::size_t run)
{
    const double *weight = &weights.exact[run * weights.stride];
    double sum = 0;
    for (int tap = 0; tap < weights.runs[run].length; ++tap)
        sum += pixels[tap * step] * weight[tap];
    return std::clamp(float(sum), 0.0F, 1.0F);
}

// In each pass, the source starts at the first pixel that the weights cover.

template <typename T>
void resizeAcross(const cv::Mat &source, const ResizeWeights &weights, cv::Mat &result)
{
    const int channels = source.channels();
    for (int y = 0; y < result.rows; ++y) {
        T *output = result.ptr<T>(y);
        for (int x = 0; x < result.cols; ++x) {
            const T *input = source.ptr<T>(y, weights.runs[x].start - weights.covered.start);
            for (int channel = 0; channel < channels; ++channel)
                *output++ = weightedSum(input + channel, channels, weights, x);
        }
    }
}

template <typename T>
void resizeDown(const cv::Mat &source, const ResizeWeights &weights, cv::Mat &result)
{
    const int values = result.cols * result.channels();
    const std::size_t step = source.step1();
    for (int y = 0; y < result.rows; ++y) {
        const T *input = source.ptr<T>(weights.runs[y].start - weights.covered.start);
        T *output = result.ptr<T>(y);
        for (int at = 0; at < values; ++at)
            output[at] = weightedSum(input + at, step, weights, y);
    }
}

#ifdef __x86_64__

/// Adds eight bytes, each times its weight, to the sums.
[[gnu::target("avx2")]] inline __m256i accumulate(__m256i sums, const uchar *bytes, __m256i weights)
{
    const __m256i values = _mm256_cvtepu8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i *>(bytes)));
    return _mm256_add_epi32(sums, _mm256_mullo_epi32(values, weights));
}

/// Eight sums as rounded and clipped bytes.
[[gnu::target("avx2")]] inline std::uint64_t toBytes(__m256i sums)
{
    const __m256i values = _mm256_srai_epi32(_mm256_add_epi32(sums, _mm256_set1_epi32(half)), fractionBits);
    const __m128i words =
        _mm_packs_epi32(_mm256_castsi256_si128(values), _mm256_extracti128_si256(values, 1));
    return std::uint64_t(_mm_cvtsi128_si64(_mm_packus_epi16(words, words)));
}

/// Eight neighbouring values of a row at a time. The last eight may overlap those before them.
[[gnu::target("avx2")]] void resizeDownAvx2(const cv::Mat &source, const ResizeWeights &weights,
                                            cv::Mat &result)
{
    const int values = result.cols * result.channels();
    const std::size_t step = source.step;
    for (int y = 0; y < result.rows; ++y) {
        const auto [start, length] = weights.runs[y];
        const uchar *input = source.ptr(start - weights.covered.start);
        const std::int32_t *weight = &weights.fixed[std::size_t(y) * weights.stride];
        uchar *output = result.ptr(y);
        for (int next = 0; next < values; next += 8) {
            const int at = std::min(next, values - 8);
            __m256i sums = _mm256_setzero_si256();
            for (int tap = 0; tap < length; ++tap)
                sums = accumulate(sums, input + tap * step + at, _mm256_set1_epi32(weight[tap]));
            const std::uint64_t bytes = toBytes(sums);
            std::memcpy(output + at, &bytes, sizeof bytes);
        }
    }
}

/// Turns 8 x 8 bytes about their diagonal.
[[gnu::target("avx2")]] inline void transposeBlock(const uchar *input, std::size_t inputStep, uchar *output,
                                                   std::size_t outputStep)
{
    __m128i pairs[4];
    for (std::size_t i = 0; i < 4; ++i)
        pairs[i] = _mm_unpacklo_epi8(_mm_loadu_si64(input + 2 * i * inputStep),
                                     _mm_loadu_si64(input + (2 * i + 1) * inputStep));
    const __m128i upper[2] = {_mm_unpacklo_epi16(pairs[0], pairs[1]), _mm_unpackhi_epi16(pairs[0], pairs[1])};
    const __m128i lower[2] = {_mm_unpacklo_epi16(pairs[2], pairs[3]), _mm_unpackhi_epi16(pairs[2], pairs[3])};
    for (std::size_t i = 0; i < 4; ++i) {
        const __m128i rows = i % 2 == 0 ? _mm_unpacklo_epi32(upper[i / 2], lower[i / 2])
                                        : _mm_unpackhi_epi32(upper[i / 2], lower[i / 2]);
        _mm_storeu_si64(output + 2 * i * outputStep, rows);
        _mm_storeu_si64(output + (2 * i + 1) * outputStep, _mm_srli_si128(rows, 8));
    }
}

/// Eight rows at a time, turned on their side so that one weight serves all the lanes.
template <std::size_t Channels>
[[gnu::target("avx2")]] void resizeAcrossAvx2(const cv::Mat &source, const ResizeWeights &weights,
                                              cv::Mat &result)
{
    const std::size_t inputValues = source.cols * Channels;
    const std::size_t outputValues = result.cols * Channels;
    std::vector<uchar> inputColumns(8 * inputValues);
    std::vector<uchar> outputColumns(8 * outputValues);
    for (int next = 0; next < result.rows; next += 8) {
        const int y = std::min(next, result.rows - 8);
        for (std::size_t block = 0; block < inputValues; block += 8) {
            const std::size_t at = std::min(block, inputValues - 8);
            transposeBlock(source.ptr(y) + at, source.step, &inputColumns[8 * at], 8);
        }
        for (std::size_t x = 0; x < weights.runs.size(); ++x) {
            const auto [start, length] = weights.runs[x];
            const uchar *input = &inputColumns[8 * Channels * (start - weights.covered.start)];
            const std::int32_t *weight = &weights.fixed[x * weights.stride];
            __m256i sums[Channels] = {};
            for (int tap = 0; tap < length; ++tap, input += 8 * Channels) {
#pragma GCC unroll 3
                for (std::size_t channel = 0; channel < Channels; ++channel)
                    sums[channel] =
                        accumulate(sums[channel], input + 8 * channel, _mm256_set1_epi32(weight[tap]));
            }
#pragma GCC unroll 3
            for (std::size_t channel = 0; channel < Channels; ++channel) {
                const std::uint64_t bytes = toBytes(sums[channel]);
                std::memcpy(&outputColumns[8 * (x * Channels + channel)], &bytes, sizeof bytes);
            }
        }
        for (std::size_t block = 0; block < outputValues; block += 8) {
            const std::size_t at = std::min(block, outputValues - 8);
            transposeBlock(&outputColumns[8 * at], 8, result.ptr(y) + at, result.step);
        }
    }
}

#endif

using Pass = void (*)(const cv::Mat &, const ResizeWeights &, cv::Mat &);

Pass choosePass(const cv::Mat &source, const cv::Mat &result, bool across,
                [[maybe_unused]] ResizeKernels kernels)
{
    if (source.depth() != CV_8U)
        return across ? resizeAcross<float> : resizeDown<float>;
#ifdef __x86_64__
    const bool roomForVectors =
        std::min(source.cols, result.cols) * source.channels() >= 8 && result.rows >= 8;
    if (kernels == ResizeKernels::Fastest && roomForVectors && __builtin_cpu_supports("avx2"))
        return !across ? resizeDownAvx2 : source.channels() == 1 ? resizeAcrossAvx2<1> : resizeAcrossAvx2<3>;
#endif
    return across ? resizeAcross<uchar> : resizeDown<uchar>;
}

/// Without weights the axis keeps its size, and Pillow skips the pass.
cv::Mat runPass(const cv::Mat &source, const ResizeWeights *weights, bool across, ResizeKernels kernels)
{
    if (!weights)
        return source;
    const int count = int(weights->runs.size());
    cv::Mat result(across ? source.rows : count, across ? count : source.cols, source.type());
    choosePass(source, result, across, kernels)(source, *weights, result);
    return result;
}

} // namespace

cv::Mat resizeWindow(const cv::Mat &image, cv::Size size, cv::Rect window,
                     Preprocessing::Interpolation interpolation, ResizeKernels kernels)
{
    const auto weigh = [](const ResizeAxis &axis, cv::Range &needed) {
        std::shared_ptr<const ResizeWeights> weights = axis.from == axis.to ? nullptr : weightsFor(axis);
        const auto [start, length] = weights ? weights->covered : ResizeWeights::Run{axis.first, axis.count};
        needed = {start, start + length};
        return weights;
    };
    cv::Range columns;
    cv::Range rows;
    const auto across = weigh({image.cols, size.width, window.x, window.width, interpolation}, columns);
    const auto down = weigh({image.rows, size.height, window.y, window.height, interpolation}, rows);
    const cv::Mat source = image(rows, columns);
    // Each pass rounds, so their order shows. Pillow shrinks the height first only for a very tall image.
    if (image.rows > std::int64_t(image.cols) * 100 && size.height < image.rows)
        return runPass(runPass(source, down.get(), false, kernels), across.get(), true, kernels);
    return runPass(runPass(source, across.get(), true, kernels), down.get(), false, kernels);
}

} // namespace latentlens::data
