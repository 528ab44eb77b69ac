#pragma once

#include <opencv2/core/mat.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Corruptions at five severities. Images are 8-bit grey or RGB, of any size. All is safe from any thread.
namespace latentlens {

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
};

inline constexpr int highestSeverity = 5;

struct TransformationInfo
{
    Transformation transformation;
    const char *name;  ///< As it is typed: "gaussian-blur".
    const char *title; ///< For people: "Gaussian blur".
    bool isDefault = false;
    bool isRandom = false;    ///< Whether a step's key matters.
    bool isGeometric = false; ///< It may change the true class.
    bool needsColour = false; ///< It does nothing to a grey image.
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
