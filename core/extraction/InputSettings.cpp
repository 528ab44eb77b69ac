#include "core/extraction/InputSettings.h"

#include "core/base/Error.h"
#include "core/base/Limits.h"
#include "core/base/Text.h"
#include "core/data/Preprocess.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace latentlens {
namespace {

void fillOpenSides(ImageShape &shape, const ImageShape &from)
{
    if (shape.channels == 0)
        shape.channels = from.channels;
    if (shape.height == 0 || shape.width == 0)
        shape = {shape.channels, from.height, from.width};
}

Preprocessing applySettings(const InputSettings &settings, const OpenedModel &model)
{
    Preprocessing result = settings.preset.value_or(model.preprocessing.value_or(Preprocessing()));
    if (model.preprocessing)
        fillOpenSides(result.shape, model.preprocessing->shape);
    // A preset's size gives way to the one that the model has.
    const ImageShape own = model.model ? model.model->info().input : ImageShape();
    const std::optional<ImageShape> size = settings.size                      ? settings.size
                                           : settings.preset && own.width > 0 ? std::optional(own)
                                                                              : std::nullopt;
    if (size) {
        // Another size keeps the share of the image that the centre crop takes.
        if (const int side = std::min(result.shape.width, result.shape.height); side > 0)
            result.shorterSide = result.shorterSide * std::min(size->width, size->height) / side;
        result.shape = {result.shape.channels, size->height, size->width};
    }
    result.shape.channels = settings.channels.value_or(result.shape.channels);
    result.shorterSide = settings.shorterSide.value_or(result.shorterSide);
    result.crop = settings.crop.value_or(result.crop);
    result.interpolation = settings.interpolation.value_or(result.interpolation);
    result.colour = settings.colour.value_or(result.colour);
    result.scale = settings.scale.value_or(result.scale);
    result.mean = settings.mean.value_or(result.mean);
    result.deviation = settings.deviation.value_or(result.deviation);
    result.applyExif = result.applyExif || settings.applyExif;
    fillOpenSides(result.shape, own);
    return result;
}

void validate(const Preprocessing &preprocessing)
{
    const ImageShape shape = preprocessing.shape;
    if (shape.channels != 1 && shape.channels != 3)
        throw Error(Error::Kind::Model, {}, fmt::format("The model takes {} channels.", shape.channels),
                    "Only grey and colour images can be fed to it. Save its vectors and analyse those.");
    if (std::max({shape.width, shape.height, preprocessing.shorterSide}) > limits::modelInputSide)
        throw Error(
            Error::Kind::Limit, {},
            fmt::format("The model's input is past the limit of {} pixels a side.", limits::modelInputSide),
            "Give the size that it was trained on with --size.");
    for (const auto &[flag, values] :
         {std::pair("mean", &preprocessing.mean), {"std", &preprocessing.deviation}}) {
        if (values->size() > 1 && std::ssize(*values) != shape.channels)
            throw Error(Error::Kind::Usage, {},
                        fmt::format("--{} has {} values, but the model takes {}.", flag, values->size(),
                                    counted(shape.channels, "channel")),
                        "Give one value, or one for each channel.");
    }
    if (std::ranges::any_of(preprocessing.deviation, [](double value) { return value <= 0; }))
        throw Error(Error::Kind::Usage, {}, "--std has a value that is not above 0.",
                    "Give the deviations that the model was trained with.");
}

void addFindings(const InputSettings &settings, const OpenedModel &model, const Preprocessing &result,
                 std::vector<Finding> &findings)
{
    if (!settings.preset && !model.preprocessing && !settings.mean && !settings.deviation && !settings.scale)
        findings.push_back(
            {Finding::Severity::Warning, "no-normalisation",
             "The model does not say how its input is normalised, so it gets pixels in 0..1. If it "
             "was trained otherwise, every distance is wrong even where accuracy looks fine: give "
             "the mean and deviation, or a preset."});
    if (result.scale == 1 && std::ranges::any_of(result.mean, [](double value) { return value > 1; }))
        findings.push_back({Finding::Severity::Warning,
                            "mean-out-of-range",
                            "The mean is above 1, but it applies to pixels scaled to 0..1.",
                            {{"scale", "255"}}});
}

} // namespace

std::vector<ImageShape> sampleShapes(const ImageDataset &set, const Preprocessing &preprocessing)
{
    const Preprocessing cropOnly{.applyExif = preprocessing.applyExif, .crop = preprocessing.crop};
    const std::int64_t tries = std::min<std::int64_t>(set.size(), 16);
    std::vector<ImageShape> shapes;
    std::optional<Error> failure;
    for (std::int64_t i = 0; i < tries; ++i) {
        try {
            const cv::Mat pixels = fitImage(set.image(i * set.size() / tries), cropOnly);
            shapes.push_back({pixels.channels(), pixels.rows, pixels.cols});
        } catch (const Error &error) {
            failure = error;
        }
    }
    if (shapes.empty())
        throw Error(*failure);
    return shapes;
}

Preprocessing settlePreprocessing(const InputSettings &settings, const OpenedModel &model,
                                  const ImageDataset &training, std::vector<Finding> &findings)
{
    Preprocessing result = applySettings(settings, model);
    const std::vector<ImageShape> shapes = sampleShapes(training, result);
    const auto other = std::ranges::find_if(shapes, [&](ImageShape shape) {
        return shape.width != shapes[0].width || shape.height != shapes[0].height;
    });
    if (result.shape.width == 0 && other != shapes.end())
        throw Error(
            Error::Kind::Input, training.info().path,
            fmt::format("Its images differ in size ({} and {}), and the model does not say which it takes.",
                        describeShape(shapes[0]), describeShape(*other)),
            "Give the size that it was trained on with --size, such as --size 224x224.");
    if (result.shape.width == 0)
        findings.push_back(
            {Finding::Severity::Note, "size-from-images",
             fmt::format("The model does not state its input size, so the training images' own is "
                         "used: {} x {}.",
                         shapes[0].width, shapes[0].height)});
    fillOpenSides(result.shape, std::ranges::max(shapes, {}, &ImageShape::channels));
    validate(result);
    if (shapes[0] != result.shape)
        findings.push_back({Finding::Severity::Note, "images-converted",
                            fmt::format("Images are converted for the model, for example from {} to {}.",
                                        describeShape(shapes[0]), describeShape(result.shape))});
    addFindings(settings, model, result, findings);
    return result;
}

std::string describeShape(ImageShape shape)
{
    const std::string size =
        shape.width > 0 ? fmt::format("{} x {}", shape.width, shape.height) : "any size,";
    if (shape.channels == 1 || shape.channels == 3)
        return size + (shape.channels == 1 ? " grey" : " colour");
    return size + (shape.channels == 0 ? " any channels" : fmt::format(" with {} channels", shape.channels));
}

std::string describePreprocessing(const Preprocessing &preprocessing)
{
    constexpr std::array filters{"nearest", "bilinear", "bicubic", "Lanczos", "box"};
    constexpr std::array colours{"RGB", "BGR", "YUV"};
    const char *filter = filters[std::size_t(preprocessing.interpolation)];
    const auto [left, top, right, bottom] = preprocessing.crop;
    std::vector<std::string> steps;
    if (preprocessing.applyExif)
        steps.emplace_back("EXIF rotation");
    if (preprocessing.crop != Preprocessing::Margins())
        steps.push_back(fmt::format("margins {},{},{},{} cut", left, top, right, bottom));
    if (preprocessing.shorterSide > 0)
        steps.push_back(fmt::format("shorter side to {} ({}), centre {}", preprocessing.shorterSide, filter,
                                    describeShape(preprocessing.shape)));
    else
        steps.push_back(fmt::format("{} ({})", describeShape(preprocessing.shape), filter));
    if (preprocessing.shape.channels != 1)
        steps.emplace_back(colours[std::size_t(preprocessing.colour)]);
    steps.push_back(fmt::format("pixels in 0..{:g}", preprocessing.scale));
    if (!preprocessing.mean.empty())
        steps.push_back(fmt::format("mean {:.5g}", fmt::join(preprocessing.mean, ",")));
    if (!preprocessing.deviation.empty())
        steps.push_back(fmt::format("deviation {:.5g}", fmt::join(preprocessing.deviation, ",")));
    return join(steps, "; ");
}

} // namespace latentlens
