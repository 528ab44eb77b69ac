#include "core/data/transforms/Adjustments.h"
#include "core/data/transforms/CameraEffects.h"
#include "core/data/transforms/Effects.h"
#include "core/data/transforms/Transformations.h"

#include <numbers>

namespace latentlens {
using namespace data;

std::span<const TransformationInfo> transformations()
{
    using enum Transformation;
    // Up to pixelation, and but for rain, these are the constants of CIFAR-10-C and ImageNet-C.
    static const std::vector<TransformationInfo> all{
        {.transformation = Fog,
         .name = "fog",
         .title = "Fog",
         .isRandom = true,
         .apply =
             [](const cv::Mat &image, Strength &at) {
                 return fog(image, at.level({.2, .5, .75, 1, 1.5}, {1.5, 2, 2.5, 2.5, 3}),
                            at.level({3, 3, 2.5, 2, 1.75}, {2, 2, 1.7, 1.5, 1.4}), at.random);
             }},
        {.transformation = Rain,
         .name = "rain",
         .title = "Rain",
         .isRandom = true,
         .apply =
             [](const cv::Mat &image, Strength &at) {
                 return rain(image, at.level({3, 5, 8, 11, 15}, {1.5, 2.5, 3.5, 4.5, 6}),
                             at.level({5, 6, 7, 9, 11}, {12, 18, 24, 32, 40}), at.random);
             }},
        {.transformation = Saturate,
         .name = "saturate",
         .title = "Saturation",
         .needsColour = true,
         .apply =
             [](const cv::Mat &image, Strength &at) {
                 return saturate(image, at.level({.3, .1, 1.5, 2, 2.5}, {.3, .1, 2, 5, 20}),
                                 at.level({0, 0, 0, .1, .2}, {0, 0, 0, .1, .2}));
             }},
        {.transformation = Contrast,
         .name = "contrast",
         .title = "Contrast",
         .apply =
             [](const cv::Mat &image, Strength &at) {
                 return contrast(image, at.level({.75, .5, .4, .3, .15}, {.4, .3, .2, .1, .05}));
             }},
        {.transformation = Defocus,
         .name = "defocus",
         .title = "Defocus",
         .apply =
             [](const cv::Mat &image, Strength &at) {
                 return defocus(image, at.level({.3, .4, .5, 1, 1.5}, {3, 4, 6, 8, 10}),
                                at.level({.4, .5, .6, .2, .1}, {.1, .5, .5, .5, .5}));
             }},
        {.transformation = GaussianBlur,
         .name = "gaussian-blur",
         .title = "Gaussian blur",
         .apply =
             [](const cv::Mat &image, Strength &at) {
                 return gaussianBlur(image, at.level({.4, .6, .7, .8, 1}, {1, 2, 3, 4, 6}));
             }},
        {.transformation = Brightness,
         .name = "brightness",
         .title = "Brightness",
         .apply =
             [](const cv::Mat &image, Strength &at) {
                 return brighten(image, at.level({.05, .1, .15, .2, .3}, {.1, .2, .3, .4, .5}));
             }},
        {.transformation = GaussianNoise,
         .name = "gaussian-noise",
         .title = "Gaussian noise",
         .isRandom = true,
         .apply =
             [](const cv::Mat &image, Strength &at) {
                 return gaussianNoise(image, at.level({.04, .06, .08, .09, .1}, {.08, .12, .18, .26, .38}),
                                      at.random);
             }},
        {.transformation = ShotNoise,
         .name = "shot-noise",
         .title = "Shot noise",
         .isRandom = true,
         .apply =
             [](const cv::Mat &image, Strength &at) {
                 return shotNoise(image, at.level({500, 250, 100, 75, 50}, {60, 25, 12, 5, 3}), at.random);
             }},
        {.transformation = ImpulseNoise,
         .name = "impulse-noise",
         .title = "Impulse noise",
         .isRandom = true,
         .apply =
             [](const cv::Mat &image, Strength &at) {
                 return impulseNoise(image, at.level({.01, .02, .03, .05, .07}, {.03, .06, .09, .17, .27}),
                                     at.random);
             }},
        {.transformation = MotionBlur,
         .name = "motion-blur",
         .title = "Motion blur",
         .isRandom = true,
         .apply =
             [](const cv::Mat &image, Strength &at) {
                 return motionBlur(image, at.level({6, 6, 6, 8, 9}, {10, 15, 15, 15, 20}),
                                   at.level({1, 1.5, 2, 2, 2.5}, {3, 5, 8, 12, 15}),
                                   90 * at.random.uniform() - 45);
             }},
        {.transformation = Jpeg,
         .name = "jpeg",
         .title = "JPEG",
         .apply =
             [](const cv::Mat &image, Strength &at) {
                 return jpeg(image, int(std::lround(at.level({80, 65, 58, 50, 40}, {25, 18, 15, 10, 7}))));
             }},
        {.transformation = Pixelate,
         .name = "pixelate",
         .title = "Pixelation",
         .apply =
             [](const cv::Mat &image, Strength &at) {
                 return pixelate(image, at.level({.95, .9, .85, .75, .65}, {.6, .5, .4, .3, .25}));
             }},
        {.transformation = Snow,
         .name = "snow",
         .title = "Snow",
         .isRandom = true,
         .apply =
             [](const cv::Mat &image, Strength &at) {
                 return snow(image, at.level({4, 8, 12, 17, 24}, {3, 5, 8, 11, 15}),
                             at.level({.05, .08, .12, .16, .2}, {.1, .17, .24, .3, .36}), at.random);
             }},
        {.transformation = Shift,
         .name = "shift",
         .title = "Shift",
         .isRandom = true,
         .isGeometric = true,
         .apply =
             [](const cv::Mat &image, Strength &at) {
                 const double distance = 0.02 * at.severity * at.side;
                 const double direction = 2 * std::numbers::pi * at.random.uniform();
                 return shifted(image, distance * std::cos(direction), distance * std::sin(direction),
                                Fill::Edge);
             }},
        {.transformation = Scale,
         .name = "scale",
         .title = "Scaling",
         .isRandom = true,
         .isGeometric = true,
         .apply = [](const cv::Mat &image,
                     Strength &at) { return zoomed(image, 1 + at.eitherWay(0.04), Fill::Edge); }},
        {.transformation = Shear,
         .name = "shear",
         .title = "Shear",
         .isRandom = true,
         .isGeometric = true,
         .apply = [](const cv::Mat &image,
                     Strength &at) { return sheared(image, at.eitherWay(0.05), Fill::Edge); }},
        {.transformation = Rotate,
         .name = "rotate",
         .title = "Rotation",
         .isRandom = true,
         .isGeometric = true,
         .apply = [](const cv::Mat &image,
                     Strength &at) { return rotated(image, at.eitherWay(3), Fill::Edge); }},
        {.transformation = Exposure,
         .name = "exposure",
         .title = "Exposure",
         .isRandom = true,
         .apply =
             [](const cv::Mat &image, Strength &at) {
                 const double factor = at.random.below(2) ? at.level({.7, .55, .42, .32, .25})
                                                          : at.level({1.2, 1.45, 1.7, 2, 2.4});
                 return exposed(image, factor, at.random);
             }},
        {.transformation = WhiteBalance,
         .name = "white-balance",
         .title = "White balance",
         .isRandom = true,
         .needsColour = true,
         .apply =
             [](const cv::Mat &image, Strength &at) {
                 const double factor = std::exp(at.eitherWay(0.11));
                 return whiteBalanced(image, factor, at.random);
             }},
        {.transformation = Blur,
         .name = "blur",
         .title = "Soft focus",
         .apply = [](const cv::Mat &image,
                     Strength &at) { return blurred(image, at.level({.35, .5, .7, .95, 1.3}), at.random); }},
        {.transformation = Shake,
         .name = "shake",
         .title = "Camera shake",
         .isRandom = true,
         .apply = [](const cv::Mat &image,
                     Strength &at) { return shaken(image, at.level({1.6, 2.4, 3.3, 4.4, 6}), at.random); }},
        {.transformation = Noise,
         .name = "noise",
         .title = "Sensor noise",
         .isRandom = true,
         .apply =
             [](const cv::Mat &image, Strength &at) {
                 return gaussianNoise(image, at.level({2, 4, 6.5, 10, 15}) / 255, at.random);
             }},
        {.transformation = Resolution,
         .name = "resolution",
         .title = "Low resolution",
         .apply =
             [](const cv::Mat &image, Strength &at) {
                 return inLowResolution(image, at.level({80, 65, 52, 42, 33}), at.random);
             }},
        {.transformation = Shadow,
         .name = "shadow",
         .title = "Shadow",
         .isRandom = true,
         .apply = [](const cv::Mat &image,
                     Strength &at) { return shadowed(image, at.level({20, 32, 44, 56, 68}), at.random); }},
        {.transformation = Occluder,
         .name = "occluder",
         .title = "Small occluder",
         .isRandom = true,
         .apply = [](const cv::Mat &image,
                     Strength &at) { return occluded(image, at.level({8, 12, 16, 20, 24}), at.random); }},
        {.transformation = Glare,
         .name = "glare",
         .title = "Glare",
         .isRandom = true,
         .apply = [](const cv::Mat &image,
                     Strength &at) { return withGlare(image, at.level({8, 13, 18, 24, 30}), at.random); }},
        {.transformation = Tilt,
         .name = "tilt",
         .title = "Slight tilt",
         .isRandom = true,
         .isGeometric = true,
         .apply = [](const cv::Mat &image, Strength &at) { return tilted(image, at.eitherWay(2)); }},
        {.transformation = Crop,
         .name = "crop",
         .title = "Crop",
         .isRandom = true,
         .isGeometric = true,
         .apply = [](const cv::Mat &image,
                     Strength &at) { return cropped(image, at.level({3, 6, 9, 12, 16}), at.random); }},
        {.transformation = Perspective,
         .name = "perspective",
         .title = "Perspective",
         .isRandom = true,
         .isGeometric = true,
         .apply = [](const cv::Mat &image,
                     Strength &at) { return inPerspective(image, at.level({4, 8, 12, 16, 20}), at.random); }},
        {.transformation = Mirror,
         .name = "mirror",
         .title = "Mirroring",
         .isGeometric = true,
         .apply = [](const cv::Mat &image, Strength &) { return mirrored(image); }},
        {.transformation = Turn,
         .name = "turn",
         .title = "Large turn",
         .isRandom = true,
         .isGeometric = true,
         .apply = [](const cv::Mat &image,
                     Strength &at) { return rotated(image, at.eitherWay(18), Fill::Edge); }},
    };
    return all;
}

} // namespace latentlens
