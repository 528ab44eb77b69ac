#pragma once

#include "core/base/Random.h"
#include "core/data/common/Dataset.h"

// What a camera meets, each by a strength in its own unit.
namespace latentlens {

struct ConditionInfo
{
    const char *name;
    const char *unit;
    double lowest;
    double highest;
    double neutral;                ///< The strength that changes nothing, or least.
    std::vector<double> strengths; ///< Those that a scene tries, ascending.
    /// On an 8-bit image. Null for one of the fuzzer's transformations, whose strength is its severity.
    cv::Mat (*apply)(const cv::Mat &image, double value, RandomStream &random) = nullptr;
};

std::span<const ConditionInfo> conditionKinds();

struct Condition
{
    std::string name;
    double value = 0;

    /// From "rotate=90". It refuses an unknown name and a value out of range.
    static Condition parse(std::string_view text);
    std::string text() const;
    const ConditionInfo &info() const;

    auto operator<=>(const Condition &) const = default;
};

/// Without those that do nothing to what the model sees.
std::vector<Condition> conditionsOfScene(std::string_view scene, const Preprocessing &preprocessing);

/// Before the preprocessing. The key decides all that is random, and gives each strength the same draws.
DecodedImage underCondition(const DecodedImage &image, const Condition &condition, std::uint64_t key,
                            const Preprocessing &preprocessing);

} // namespace latentlens
