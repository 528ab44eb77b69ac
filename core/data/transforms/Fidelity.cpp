#include "core/data/transforms/Fidelity.h"

#include <opencv2/imgproc.hpp>

namespace latentlens {
namespace {

/// Of the eye's own noise, in levels squared.
constexpr float noiseVariance = 2;
/// Far enough above what rounding leaves of a flat window's variance in a float.
constexpr float flatVariance = 0.02F;

bool isGeometric(Step step)
{
    return infoOf(step.transformation).isGeometric;
}

/// About 0, where a float holds the squares best.
cv::Mat centredGrey(const cv::Mat &image)
{
    cv::Mat grey = image;
    if (image.channels() == 3)
        cv::cvtColor(image, grey, cv::COLOR_RGB2GRAY);
    cv::Mat result;
    grey.convertTo(result, CV_32F, 1, -128);
    return result;
}

/// Each image's weighted means over the windows that fit. They are filtered as one, since for small images a
/// filter costs more to set up than to run.
std::vector<cv::Mat> windowMeans(const std::vector<cv::Mat> &images, int window)
{
    const cv::Mat weights = cv::getGaussianKernel(window, window / 5.0, CV_32F);
    cv::Mat stack;
    cv::vconcat(images, stack);
    cv::sepFilter2D(stack, stack, -1, weights, weights);
    const cv::Size size = images.front().size();
    std::vector<cv::Mat> means(images.size());
    for (int index = 0; index < std::ssize(means); ++index)
        means[index] = stack(cv::Rect(window / 2, index * size.height + window / 2, size.width - window + 1,
                                      size.height - window + 1));
    return means;
}

cv::Mat everyOther(const cv::Mat &image)
{
    cv::Mat result((image.rows + 1) / 2, (image.cols + 1) / 2, CV_32F);
    for (int y = 0; y < result.rows; ++y) {
        for (int x = 0; x < result.cols; ++x)
            result.at<float>(y, x) = image.at<float>(2 * y, 2 * x);
    }
    return result;
}

/// A sum of logarithms, which takes one for many terms.
class Information
{
public:
    void add(float signalToNoise)
    {
        m_product *= 1 + signalToNoise;
        if (m_product > 1e250)
            m_sum += std::log(std::exchange(m_product, 1));
    }
    double total() const { return m_sum + std::log(m_product); }

private:
    double m_product = 1;
    double m_sum = 0;
};

} // namespace

FidelityReference::FidelityReference(const cv::Mat &image)
{
    cv::ipp::setUseIPP(false);
    cv::Mat grey = centredGrey(image);
    const auto fits = [&](int window) { return std::min(grey.rows, grey.cols) >= window; };
    Information held;
    for (int window = fits(smallestPhotograph) ? 17 : 5; window >= 3 && fits(window);
         window = window / 2 + 1) {
        if (!m_scales.empty())
            grey = everyOther(windowMeans({grey}, window).front());
        if (!fits(window))
            break;
        const std::vector means = windowMeans({grey, grey.mul(grey)}, window);
        const cv::Mat_<float> variances = means[1] - means[0].mul(means[0]);
        for (const float variance : std::span(variances[0], variances.total()))
            held.add(variance < flatVariance ? 0 : variance / noiseVariance);
        m_scales.push_back({window, grey, means[0], variances});
    }
    m_information = held.total();
}

double FidelityReference::fidelityOf(const cv::Mat &changed) const
{
    cv::Mat grey = centredGrey(changed);
    Information kept;
    for (const Scale &scale : m_scales) {
        if (&scale != m_scales.data())
            grey = everyOther(windowMeans({grey}, scale.window).front());
        const std::vector own = windowMeans({grey, grey.mul(grey), grey.mul(scale.grey)}, scale.window);
        for (int y = 0; y < scale.means.rows; ++y) {
            for (int x = 0; x < scale.means.cols; ++x) {
                const float variance = scale.variances.at<float>(y, x);
                if (variance < flatVariance)
                    continue;
                const float mean = own[0].at<float>(y, x);
                const float covariance =
                    std::max(0.0F, own[2].at<float>(y, x) - scale.means.at<float>(y, x) * mean);
                const float explained = covariance * covariance / variance;
                const float added = std::max(0.0F, own[1].at<float>(y, x) - mean * mean - explained);
                kept.add(explained / (added + noiseVariance));
            }
        }
    }
    return m_information > 0 ? kept.total() / m_information : 1;
}

cv::Mat movedAsBy(const cv::Mat &original, std::span<const Step> recipe)
{
    Recipe moves;
    std::ranges::copy_if(recipe, std::back_inserter(moves), isGeometric);
    return applyRecipe(original, moves);
}

double recipeFidelity(const cv::Mat &original, std::span<const Step> recipe, const cv::Mat &changed)
{
    return std::ranges::all_of(recipe, isGeometric)
               ? 1
               : informationFidelity(movedAsBy(original, recipe), changed);
}

} // namespace latentlens
