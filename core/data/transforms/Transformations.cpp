#include "core/data/transforms/Transformations.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/data/common/Refusals.h"
#include "core/data/transforms/Adjustments.h"
#include "core/data/transforms/Effects.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numbers>

namespace latentlens {
using namespace data;
namespace {

using enum Transformation;

constexpr std::array<TransformationInfo, 18> infos{{
    {Fog, "fog", "Fog", true, true},
    {Rain, "rain", "Rain", true, true},
    {Saturate, "saturate", "Saturation", true, false, false, true},
    {Contrast, "contrast", "Contrast", true},
    {Defocus, "defocus", "Defocus", true},
    {GaussianBlur, "gaussian-blur", "Gaussian blur", true},
    {Brightness, "brightness", "Brightness"},
    {GaussianNoise, "gaussian-noise", "Gaussian noise", false, true},
    {ShotNoise, "shot-noise", "Shot noise", false, true},
    {ImpulseNoise, "impulse-noise", "Impulse noise", false, true},
    {MotionBlur, "motion-blur", "Motion blur", false, true},
    {Jpeg, "jpeg", "JPEG"},
    {Pixelate, "pixelate", "Pixelation"},
    {Snow, "snow", "Snow", false, true},
    {Shift, "shift", "Shift", false, true, true},
    {Scale, "scale", "Scaling", false, true, true},
    {Shear, "shear", "Shear", false, true, true},
    {Rotate, "rotate", "Rotation", false, true, true},
}};

constexpr double smallSide = 64;
constexpr double largeSide = 224;

using Levels = std::array<double, highestSeverity>;

cv::Mat corrupt(const cv::Mat &image, Step step)
{
    RandomStream random(step.key, std::uint64_t(step.transformation));
    const int side = std::min(image.rows, image.cols);
    const double blend = std::clamp((side - smallSide) / (largeSide - smallSide), 0.0, 1.0);
    const auto level = [&](const Levels &small, const Levels &large) {
        return std::lerp(small.at(step.severity - 1), large.at(step.severity - 1), blend);
    };
    const auto eitherWay = [&](double amount) { return amount * step.severity * (random.below(2) ? 1 : -1); };
    // Up to pixelation, and but for rain, these are the constants of CIFAR-10-C and ImageNet-C.
    switch (step.transformation) {
    case Fog:
        return fog(image, level({.2, .5, .75, 1, 1.5}, {1.5, 2, 2.5, 2.5, 3}),
                   level({3, 3, 2.5, 2, 1.75}, {2, 2, 1.7, 1.5, 1.4}), random);
    case Rain:
        return rain(image, level({3, 5, 8, 11, 15}, {1.5, 2.5, 3.5, 4.5, 6}),
                    level({5, 6, 7, 9, 11}, {12, 18, 24, 32, 40}), random);
    case Saturate:
        return saturate(image, level({.3, .1, 1.5, 2, 2.5}, {.3, .1, 2, 5, 20}),
                        level({0, 0, 0, .1, .2}, {0, 0, 0, .1, .2}));
    case Contrast:
        return contrast(image, level({.75, .5, .4, .3, .15}, {.4, .3, .2, .1, .05}));
    case Defocus:
        return defocus(image, level({.3, .4, .5, 1, 1.5}, {3, 4, 6, 8, 10}),
                       level({.4, .5, .6, .2, .1}, {.1, .5, .5, .5, .5}));
    case GaussianBlur:
        return gaussianBlur(image, level({.4, .6, .7, .8, 1}, {1, 2, 3, 4, 6}));
    case Brightness:
        return brighten(image, level({.05, .1, .15, .2, .3}, {.1, .2, .3, .4, .5}));
    case GaussianNoise:
        return gaussianNoise(image, level({.04, .06, .08, .09, .1}, {.08, .12, .18, .26, .38}), random);
    case ShotNoise:
        return shotNoise(image, level({500, 250, 100, 75, 50}, {60, 25, 12, 5, 3}), random);
    case ImpulseNoise:
        return impulseNoise(image, level({.01, .02, .03, .05, .07}, {.03, .06, .09, .17, .27}), random);
    case MotionBlur:
        return motionBlur(image, level({6, 6, 6, 8, 9}, {10, 15, 15, 15, 20}),
                          level({1, 1.5, 2, 2, 2.5}, {3, 5, 8, 12, 15}), 90 * random.uniform() - 45);
    case Jpeg:
        return jpeg(image, int(std::lround(level({80, 65, 58, 50, 40}, {25, 18, 15, 10, 7}))));
    case Pixelate:
        return pixelate(image, level({.95, .9, .85, .75, .65}, {.6, .5, .4, .3, .25}));
    case Snow:
        return snow(image, level({4, 8, 12, 17, 24}, {3, 5, 8, 11, 15}),
                    level({.05, .08, .12, .16, .2}, {.1, .17, .24, .3, .36}), random);
    case Shift: {
        const double distance = 0.02 * step.severity * side;
        const double direction = 2 * std::numbers::pi * random.uniform();
        return shifted(image, distance * std::cos(direction), distance * std::sin(direction), Fill::Edge);
    }
    case Scale:
        return zoomed(image, 1 + eitherWay(0.04), Fill::Edge);
    case Shear:
        return sheared(image, eitherWay(0.05), Fill::Edge);
    case Rotate:
        return rotated(image, eitherWay(3), Fill::Edge);
    }
    throw Error(Error::Kind::Internal, {}, "A recipe names an unknown transformation.", {});
}

std::string spelt(std::span<const Step> recipe, std::string_view separator, std::string (*spell)(Step))
{
    std::vector<std::string> steps(recipe.size());
    std::ranges::transform(recipe, steps.begin(), spell);
    return join(steps, separator);
}

} // namespace

std::span<const TransformationInfo> transformations()
{
    return infos;
}

const TransformationInfo &infoOf(Transformation transformation)
{
    return infos.at(std::size_t(transformation));
}

Transformation transformationNamed(std::string_view name)
{
    for (const TransformationInfo &info : infos) {
        if (info.name == name)
            return info.transformation;
    }
    std::vector<std::string> names(infos.size());
    std::ranges::transform(infos, names.begin(), &TransformationInfo::name);
    throw Error(Error::Kind::Usage, {}, fmt::format("There is no transformation {}.", excerpt(name)),
                fmt::format("Choose one of {}.", join(names, ", ")));
}

cv::Mat applyStep(const cv::Mat &image, Step step)
{
    if (image.empty() || (image.type() != CV_8UC1 && image.type() != CV_8UC3))
        throw Error(Error::Kind::Internal, {}, "Only 8-bit grey and RGB images can be transformed.", {});
    return corrupt(image.isContinuous() ? image : image.clone(), step);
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
