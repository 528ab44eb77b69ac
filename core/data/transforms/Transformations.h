#pragma once

#include "core/base/Random.h"

#include <opencv2/core/mat.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Corruptions at five severities. Images are 8-bit grey or RGB, of any size. All is safe from any thread.
namespace latentlens {

/// The numbers seed the random streams of stored cases, so a new one comes last.
enum class Transformation : std::uint8_t {
    Fog,
    Rain,
    Saturate,
    Contrast,
    Defocus,
    GaussianBlur,
    Brightness,
    GaussianNoise,
    ShotNoise,
    ImpulseNoise,
    MotionBlur,
    Jpeg,
    Pixelate,
    Snow,
    Shift,
    Scale,
    Shear,
    Rotate,
    Exposure,
    WhiteBalance,
    Blur,
    Shake,
    Noise,
    Resolution,
    Shadow,
    Occluder,
    Glare,
    Tilt,
    Crop,
    Perspective,
    Mirror,
    Turn,
};

inline constexpr int highestSeverity = 5;

/// One step's severity, on an image with that shorter side.
struct Strength
{
    using Levels = std::array<double, highestSeverity>;

    int severity = 1;
    int side = 0;
    RandomStream random;

    /// Between the levels for a side of up to 64, and those for 224 or more.
    double level(const Levels &small, const Levels &large) const
    {
        return std::lerp(small.at(severity - 1), large.at(severity - 1),
                         std::clamp((side - 64.0) / (224.0 - 64.0), 0.0, 1.0));
    }
    double level(const Levels &any) const { return any.at(severity - 1); }
    double eitherWay(double amount) { return amount * severity * (random.below(2) ? 1 : -1); }
};

struct TransformationInfo
{
    Transformation transformation;
    const char *name;         ///< As it is typed: "gaussian-blur".
    const char *title;        ///< For people: "Gaussian blur".
    bool isRandom = false;    ///< Whether a step's key matters.
    bool isGeometric = false; ///< It moves pixels, and does not change them.
    bool needsColour = false; ///< It does nothing to a grey image.
    cv::Mat (*apply)(const cv::Mat &image, Strength &strength) = nullptr;
};

/// In the order of the enum.
std::span<const TransformationInfo> transformations();
const TransformationInfo &infoOf(Transformation transformation);
/// Refuses an unknown name, and lists the known ones.
Transformation transformationNamed(std::string_view name);

struct Step
{
    Transformation transformation = Transformation::Fog;
    std::uint8_t severity = 1; ///< 1 to highestSeverity.
    std::uint32_t key = 0;     ///< Decides all that is random in it.

    bool operator==(const Step &) const = default;
};

/// Applied in order, with the image rounded to 8 bits after each step.
using Recipe = std::vector<Step>;

/// A new image of the same size and type.
cv::Mat applyStep(const cv::Mat &image, Step step);
/// An empty recipe returns the image itself.
cv::Mat applyRecipe(const cv::Mat &image, std::span<const Step> recipe);

int totalSeverity(std::span<const Step> recipe);
/// For people: "Fog 3, Contrast 1".
std::string describeRecipe(std::span<const Step> recipe);
/// With the keys: "fog:3:80412 contrast:1:0".
std::string recipeText(std::span<const Step> recipe);
/// Refuses all but what recipeText() writes.
Recipe parseRecipe(std::string_view text);

} // namespace latentlens
