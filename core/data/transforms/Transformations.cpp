#include "core/data/transforms/Transformations.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/data/common/Refusals.h"

#include <fmt/format.h>
#include <opencv2/core.hpp>

#include <cmath>

namespace latentlens {
using namespace data;
namespace {

std::string spelt(std::span<const Step> recipe, std::string_view separator, std::string (*spell)(Step))
{
    std::vector<std::string> steps(recipe.size());
    std::ranges::transform(recipe, steps.begin(), spell);
    return join(steps, separator);
}

} // namespace

const TransformationInfo &infoOf(Transformation transformation)
{
    if (std::size_t(transformation) >= transformations().size())
        throw Error(Error::Kind::Internal, {}, "A recipe names an unknown transformation.", {});
    return transformations()[std::size_t(transformation)];
}

Transformation transformationNamed(std::string_view name)
{
    for (const TransformationInfo &info : transformations()) {
        if (info.name == name)
            return info.transformation;
    }
    std::vector<std::string> names(transformations().size());
    std::ranges::transform(transformations(), names.begin(), &TransformationInfo::name);
    throw Error(Error::Kind::Usage, {}, fmt::format("There is no transformation {}.", excerpt(name)),
                fmt::format("Choose one of {}.", join(names, ", ")));
}

cv::Mat applyStep(const cv::Mat &image, Step step)
{
    if (image.empty() || (image.type() != CV_8UC1 && image.type() != CV_8UC3))
        throw Error(Error::Kind::Internal, {}, "Only 8-bit grey and RGB images can be transformed.", {});
    // Intel's routines in OpenCV ask for the processor's make at each call, which is slow in a virtual
    // machine. The switch holds for this thread alone.
    cv::ipp::setUseIPP(false);
    Strength strength{step.severity, std::min(image.rows, image.cols),
                      RandomStream(step.key, std::uint64_t(step.transformation))};
    return infoOf(step.transformation).apply(image.isContinuous() ? image : image.clone(), strength);
}

cv::Mat applyRecipe(const cv::Mat &image, std::span<const Step> recipe)
{
    cv::Mat result = image;
    for (const Step step : recipe)
        result = applyStep(result, step);
    return result;
}

int totalSeverity(std::span<const Step> recipe)
{
    int total = 0;
    for (const Step step : recipe)
        total += step.severity;
    return total;
}

std::string describeRecipe(std::span<const Step> recipe)
{
    return spelt(recipe, ", ", [](Step step) {
        return fmt::format("{} {}", infoOf(step.transformation).title, step.severity);
    });
}

std::string recipeText(std::span<const Step> recipe)
{
    return spelt(recipe, " ", [](Step step) {
        return fmt::format("{}:{}:{}", infoOf(step.transformation).name, step.severity, step.key);
    });
}

Recipe parseRecipe(std::string_view text)
{
    Recipe recipe;
    for (const std::string &word : split(text, ' ')) {
        const std::vector parts = split(word, ':');
        const std::int64_t severity = parts.size() == 3 ? parseInteger(parts[1]).value_or(0) : 0;
        const std::int64_t key = parts.size() == 3 ? parseInteger(parts[2]).value_or(-1) : -1;
        if (severity < 1 || severity > highestSeverity || !std::in_range<std::uint32_t>(key))
            throw Error(Error::Kind::Input, {}, fmt::format("{} is not a step of a recipe.", excerpt(word)),
                        "Write a name, a severity from 1 to 5 and a key, such as fog:3:7.");
        recipe.push_back({transformationNamed(parts[0]), std::uint8_t(severity), std::uint32_t(key)});
    }
    return recipe;
}

} // namespace latentlens
