#include "core/data/transforms/Similarity.h"

#include "core/base/Error.h"
#include "core/data/transforms/Effects.h"

#include <memory>

namespace latentlens {
namespace {

constexpr int fullWindow = 7;

/// Sums over windows, in whole numbers. The two squares are only ever needed as their sum.
struct Sums
{
    int *first;
    int *second;
    int *squares;
    int *products;

    Sums(int *memory, std::ptrdiff_t count)
        : first(memory)
        , second(memory + count)
        , squares(memory + 2 * count)
        , products(memory + 3 * count)
    {
    }
};

LATENTLENS_VECTORISED void multiply(const uchar *__restrict first, const uchar *__restrict second,
                                    std::ptrdiff_t count, const Sums terms)
{
#pragma GCC ivdep
    for (std::ptrdiff_t i = 0; i < count; ++i) {
        terms.first[i] = first[i];
        terms.second[i] = second[i];
        terms.squares[i] = first[i] * first[i] + second[i] * second[i];
        terms.products[i] = first[i] * second[i];
    }
}

LATENTLENS_VECTORISED void sumAlong(const int *__restrict values, int *__restrict sums, std::ptrdiff_t count,
                                    std::ptrdiff_t step, int window)
{
    if (window == fullWindow) {
        for (std::ptrdiff_t i = 0; i < count; ++i)
            sums[i] = values[i] + values[i + step] + values[i + 2 * step] + values[i + 3 * step] +
                      values[i + 4 * step] + values[i + 5 * step] + values[i + 6 * step];
        return;
    }
    std::fill_n(sums, count, 0);
    for (std::ptrdiff_t i = 0; i < count * window; ++i)
        sums[i / window] += values[i / window + i % window * step];
}

LATENTLENS_VECTORISED void score(const Sums sums, std::ptrdiff_t count, int pixels, float *__restrict scores)
{
    const float meanFloor = 2.55F * 2.55F * float(pixels * pixels);
    const float spreadFloor = 7.65F * 7.65F * float(pixels * std::max(pixels - 1, 1));
    for (std::ptrdiff_t i = 0; i < count; ++i) {
        const int both = sums.first[i] * sums.second[i];
        const int each = sums.first[i] * sums.first[i] + sums.second[i] * sums.second[i];
        scores[i] = (float(2 * both) + meanFloor) *
                    (float(2 * (pixels * sums.products[i] - both)) + spreadFloor) /
                    ((float(each) + meanFloor) * (float(pixels * sums.squares[i] - each) + spreadFloor));
    }
}

} // namespace

double structuralSimilarity(const cv::Mat &first, const cv::Mat &second)
{
    if (first.size() != second.size() || first.type() != second.type() || first.depth() != CV_8U ||
        first.empty())
        throw Error(Error::Kind::Internal, {}, "SSIM needs two 8-bit images of one size.", {});
    if (!first.isContinuous() || !second.isContinuous())
        return structuralSimilarity(first.clone(), second.clone());
    const int window = std::min({fullWindow, first.rows, first.cols});
    const int channels = first.channels();
    const std::ptrdiff_t stride = std::ptrdiff_t(first.cols) * channels;
    const std::ptrdiff_t count = stride * first.rows;
    const int rows = first.rows - window + 1;
    const int width = (first.cols - window + 1) * channels;
    const std::ptrdiff_t used = stride * (rows - 1) + width;

    // The image is one long row, whose windows across a row's end are dropped.
    const auto memory = std::make_unique_for_overwrite<int[]>(5 * count);
    int *columns = memory.get() + 4 * count;
    const Sums sums(memory.get(), count);
    multiply(first.data, second.data, count, sums);
    for (int *terms : {sums.first, sums.second, sums.squares, sums.products}) {
        sumAlong(terms, columns, stride * rows, stride, window);
        sumAlong(columns, terms, used, channels, window);
    }
    const auto scores = std::make_unique_for_overwrite<float[]>(used);
    score(sums, used, window * window, scores.get());
    double total = 0;
    for (int y = 0; y < rows; ++y) {
        double ofRow = 0;
        for (int x = 0; x < width; ++x)
            ofRow += scores[y * stride + x];
        total += ofRow;
    }
    return total / (double(rows) * width);
}

} // namespace latentlens
