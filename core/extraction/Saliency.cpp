#include "core/extraction/Saliency.h"

#include "core/base/Parallel.h"
#include "core/data/Preprocess.h"
#include "core/data/images/ImageFiles.h"

#include <opencv2/core.hpp>

#include <algorithm>
#include <atomic>

namespace latentlens {
namespace {

/// Patches of a sixth of each side, in steps of half a patch.
std::vector<cv::Rect> patchesOf(cv::Size size)
{
    constexpr int steps = 11;
    const cv::Size patch((size.width + 5) / 6, (size.height + 5) / 6);
    std::vector<cv::Rect> patches;
    for (int y = 0; y < steps; ++y) {
        for (int x = 0; x < steps; ++x)
            patches.emplace_back(cv::Point(x * (size.width - patch.width) / (steps - 1),
                                           y * (size.height - patch.height) / (steps - 1)),
                                 patch);
    }
    return patches;
}

float leadOf(const RowMatrix &logits, Eigen::Index row, int classIndex)
{
    float other = -std::numeric_limits<float>::infinity();
    for (int index = 0; index < logits.cols(); ++index) {
        if (index != classIndex)
            other = std::max(other, logits(row, index));
    }
    return logits(row, classIndex) - other;
}

} // namespace

cv::Mat occlusionSaliency(const Network &network, const cv::Mat &fitted, int classIndex, Progress &progress)
{
    std::vector<cv::Rect> patches = patchesOf(fitted.size());
    patches.emplace_back(); // The empty patch gives the lead of the image itself.
    const cv::Scalar cover = cv::mean(fitted);
    const std::size_t values = network.preprocessing.shape.values();
    std::vector<float> leads(patches.size());
    std::atomic<std::int64_t> done = 0;
    parallelFor(std::ssize(patches), std::min(network.runner->info().batchSize, 16),
                [&](std::int64_t begin, std::int64_t end) {
                    std::vector<float> inputs((end - begin) * values);
                    for (std::int64_t i = begin; i < end; ++i) {
                        cv::Mat covered = fitted.clone();
                        if (!patches[i].empty())
                            covered(patches[i]).setTo(cover);
                        normaliseImage(covered, network.preprocessing,
                                       std::span(inputs).subspan((i - begin) * values, values));
                    }
                    Batch batch;
                    infer(*network.runner, inputs, int(end - begin), batch);
                    for (std::int64_t i = begin; i < end; ++i)
                        leads[i] = leadOf(batch.logits, i - begin, classIndex);
                    progress.step("Saliency", done += end - begin, std::ssize(patches));
                });

    cv::Mat sum = cv::Mat::zeros(fitted.size(), CV_32F);
    cv::Mat covers = sum.clone();
    for (std::size_t i = 0; i + 1 < patches.size(); ++i) {
        sum(patches[i]) += leads.back() - leads[i];
        covers(patches[i]) += 1;
    }
    return sum / cv::max(covers, 1);
}

cv::Mat paintSaliency(const cv::Mat &fitted, const cv::Mat &saliency)
{
    const cv::Vec3f speaksFor(255, 140, 0);
    const cv::Vec3f speaksAgainst(30, 130, 255);
    const cv::Mat pixels = toEightBit(fitted);
    const double peak = std::max(cv::norm(saliency, cv::NORM_INF), 1e-12);
    cv::Mat painted(fitted.size(), CV_8UC3);
    for (int y = 0; y < painted.rows; ++y) {
        for (int x = 0; x < painted.cols; ++x) {
            const std::uint8_t *pixel = pixels.ptr(y, x);
            const float grey =
                pixels.channels() == 1 ? float(pixel[0]) : float(pixel[0] + pixel[1] + pixel[2]) / 3;
            const auto strength = float(saliency.at<float>(y, x) / peak);
            const float tint = 0.85F * std::abs(strength);
            painted.at<cv::Vec3b>(y, x) =
                cv::Vec3f::all(0.75F * grey) * (1 - tint) + (strength > 0 ? speaksFor : speaksAgainst) * tint;
        }
    }
    return painted;
}

} // namespace latentlens
