#include "core/data/transforms/Conditions.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/data/Preprocess.h"
#include "core/data/common/Refusals.h"
#include "core/data/images/ImageFiles.h"
#include "core/data/transforms/Adjustments.h"
#include "core/data/transforms/CameraEffects.h"
#include "core/data/transforms/Effects.h"
#include "core/data/transforms/Scenes.h"
#include "core/data/transforms/Transformations.h"
#include "core/data/transforms/WorkingImage.h"

#include <fmt/format.h>

namespace latentlens {
using namespace data;
namespace {

std::vector<ConditionInfo> cameraConditions()
{
    const char *ofSide = "% of the shorter side";
    const auto noisy = [](const cv::Mat &image, double levels, RandomStream &random) {
        return gaussianNoise(image, levels / 255, random);
    };
    const auto compressed = [](const cv::Mat &image, double quality, RandomStream &) {
        return jpeg(image, int(std::lround(quality)));
    };
    const auto flipped = [](const cv::Mat &image, double isOn, RandomStream &) {
        return isOn > 0 ? mirrored(image) : image;
    };
    return {{"rotate", "degrees anticlockwise", -360, 360, 0, {5, 15, 90}, turned},
            {"exposure", "factor", 0, 100, 1, {0.1, 0.3, 2, 4}, exposed},
            {"white-balance", "factor of red over blue", 0.01, 100, 1, {0.5, 2}, whiteBalanced},
            {"blur", "sigma, % of the shorter side", 0, 50, 0, {0.5, 1, 2}, blurred},
            {"motion-blur", ofSide, 0, 100, 0, {3, 8}, shaken},
            {"noise", "sigma, levels of 255", 0, 255, 0, {8, 25}, noisy},
            {"jpeg", "quality", 1, 100, 100, {10, 40}, compressed},
            {"resolution", "% of the sides", 1, 100, 100, {25, 50}, inLowResolution},
            {"shadow", "% darker", 0, 100, 0, {50, 80}, shadowed},
            {"occluder", ofSide, 0, 100, 0, {20, 40}, occluded},
            {"crop", "% of the sides", 0, 90, 0, {10, 25}, cropped},
            {"perspective", "% of an edge", 0, 80, 0, {15, 30}, inPerspective},
            {"glare", "radius, % of the shorter side", 0, 200, 0, {20, 40}, withGlare},
            {"mirror", "1 for left to right", 0, 1, 0, {1}, flipped}};
}

} // namespace

std::span<const ConditionInfo> conditionKinds()
{
    static const std::vector all = [] {
        std::vector kinds = cameraConditions();
        for (const TransformationInfo &own : transformations()) {
            if (!std::ranges::contains(kinds, std::string_view(own.name), &ConditionInfo::name))
                kinds.push_back({own.name, "severity", 1, highestSeverity, 0, {1, 3, 5}});
        }
        return kinds;
    }();
    return all;
}

const ConditionInfo &Condition::info() const
{
    const auto found = std::ranges::find(conditionKinds(), name, &ConditionInfo::name);
    if (found != conditionKinds().end())
        return *found;
    std::vector<std::string> names(conditionKinds().size());
    std::ranges::transform(conditionKinds(), names.begin(), &ConditionInfo::name);
    throw Error(Error::Kind::Usage, {}, fmt::format("There is no condition {}.", excerpt(name)),
                fmt::format("Choose one of {}.", join(names, ", ")));
}

Condition Condition::parse(std::string_view text)
{
    const std::size_t equals = std::min(text.find('='), text.size());
    Condition condition{std::string(trimmed(text.substr(0, equals)))};
    const ConditionInfo &info = condition.info();
    // Adding 0 turns -0 into 0, so that a condition has one spelling.
    condition.value =
        parseNumber(trimmed(text.substr(std::min(equals + 1, text.size())))).value_or(NAN) + 0.0;
    const bool isWhole = !info.apply || condition.name == "jpeg" || condition.name == "mirror";
    if (!(condition.value >= info.lowest && condition.value <= info.highest) ||
        (isWhole && condition.value != std::floor(condition.value)))
        throw Error(Error::Kind::Usage, {}, fmt::format("{} is no condition.", excerpt(text)),
                    fmt::format("Give a {}number from {} to {} ({}), such as {}={}.", isWhole ? "whole " : "",
                                info.lowest, info.highest, info.unit, info.name, info.strengths.back()));
    return condition;
}

std::string Condition::text() const
{
    return fmt::format("{}={}", name, value);
}

std::vector<Condition> conditionsOfScene(std::string_view scene, const Preprocessing &preprocessing)
{
    std::vector<Condition> conditions;
    for (const std::string &own : transformationsOfScene(scene)) {
        // A table can afford turns that would change what a corner case shows.
        const std::string name = own == "tilt" ? "rotate" : own == "shake" ? "motion-blur" : own;
        if (preprocessing.shape.channels == 1 && (name == "saturate" || name == "white-balance"))
            continue;
        for (const double strength : Condition(name).info().strengths)
            conditions.push_back({name, strength});
    }
    return conditions;
}

DecodedImage underCondition(const DecodedImage &image, const Condition &condition, std::uint64_t key,
                            const Preprocessing &preprocessing)
{
    const ConditionInfo &info = condition.info();
    // A severity is made for the size at which the model sees the image.
    if (!info.apply)
        return {applyStep(
            workingImage(image, preprocessing),
            {transformationNamed(condition.name), std::uint8_t(condition.value), std::uint32_t(key)})};
    const cv::Mat pixels = toEightBit(fitImage(image, {.applyExif = preprocessing.applyExif}));
    RandomStream random(key);
    return {info.apply(pixels.isContinuous() ? pixels : pixels.clone(), condition.value, random)};
}

} // namespace latentlens
