#include "core/model/HubConfigs.h"

#include "core/base/Text.h"
#include "core/model/PreprocessingJson.h"
#include "core/model/PreprocessingPresets.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace latentlens {
namespace {

using enum Preprocessing::Interpolation;

/// {"0": "cat", "1": "dog"}, in any order.
std::vector<std::string> namesByNumber(const JsonFields &fields, const char *key)
{
    const auto table = fields.object(key);
    std::vector<std::string> names;
    for (std::size_t index = 0; table && index < table->json().size(); ++index) {
        auto name = table->text(std::to_string(index).c_str());
        if (!name)
            throw BadSetting(fmt::format("\"{}\" has no name for class {}", key, index));
        names.push_back(std::move(*name));
    }
    return names;
}

int uncroppedSide(int side, double keptShare)
{
    if (keptShare < 0.1 || keptShare > 2)
        throw BadSetting("\"crop_pct\" must be a share, such as 0.875");
    return int(std::min(side / keptShare, 1e6));
}

/// Follows timm's transforms_imagenet_eval, with its defaults.
void readTimmPreprocessing(const JsonFields &fields, HubConfig &config)
{
    Preprocessing result =
        std::ranges::find(preprocessingPresets(), "imagenet", &PreprocessingPreset::name)->preprocessing;
    if (const std::vector<int> size = fields.integers("input_size", 3); !size.empty())
        result.shape = {size[0], size[1], size[2]};
    if (fields.find("mean"))
        result.mean = fields.numbers("mean");
    if (fields.find("std"))
        result.deviation = fields.numbers("std");

    const std::string filter = fields.text("interpolation").value_or("bicubic");
    result.interpolation = interpolationNamed(filter).value_or(Bilinear);
    if (!interpolationNamed(filter))
        config.inexactSteps.push_back(fmt::format("the interpolation \"{}\"", filter));

    const std::string mode = fields.text("crop_mode").value_or("center");
    const double keptShare = fields.number("crop_pct").value_or(0.875);
    const auto [channels, height, width] = result.shape;
    const bool stretches = mode == "squash" && keptShare == 1;
    result.shorterSide = stretches ? 0 : uncroppedSide(std::min(height, width), keptShare);
    if (!stretches && (mode != "center" || height != width))
        config.inexactSteps.push_back(fmt::format("the crop mode \"{}\" at {}x{}", mode, width, height));
    checkSettings(result);
    config.preprocessing = result;
}

HubConfig readTimmConfig(const JsonFields &fields)
{
    // Older files have no inner object.
    const JsonFields inner = fields.object("pretrained_cfg").value_or(fields);
    HubConfig config;
    config.architecture = fields.text("architecture").value_or("");
    config.classCount = fields.integer("num_classes").value_or(inner.integer("num_classes").value_or(0));
    for (const JsonFields &place : {inner, fields}) {
        for (const char *key : {"labels", "label_names"}) {
            if (const Json *names = place.find(key))
                config.classNames = names->is_object() ? namesByNumber(place, key) : place.texts(key);
        }
    }
    readTimmPreprocessing(inner, config);
    return config;
}

HubConfig readHuggingFaceConfig(const JsonFields &fields)
{
    HubConfig config;
    config.architecture = fields.text("model_type").value_or("");
    const std::vector<std::string> heads = fields.texts("architectures");
    config.classifiesImages = heads.empty() || heads.front().contains("ImageClassification");
    config.channels = fields.integer("num_channels").value_or(3);
    config.classNames = namesByNumber(fields, "id2label");
    config.classCount = int(config.classNames.size());
    // The library's placeholders would only hide the names of the data's own classes.
    if (std::ranges::all_of(config.classNames,
                            [](const std::string &name) { return name.starts_with("LABEL_"); }))
        config.classNames.clear();
    return config;
}

/// What an image processor class does where its file is silent.
struct Processor
{
    std::string_view name;
    bool loneSizeIsSquare;
    bool crops;
    int resample;
    std::string_view normalisation; ///< A preset's name, or empty for none.
};

constexpr std::array processors = {
    Processor{"vit", true, false, 2, "signed"},         Processor{"deit", true, true, 3, "signed"},
    Processor{"beit", true, false, 3, "signed"},        Processor{"siglip", false, false, 3, "signed"},
    Processor{"convnext", false, false, 3, "signed"},   Processor{"bit", false, true, 3, "clip"},
    Processor{"clip", false, true, 3, "clip"},          Processor{"mobilenetv1", false, true, 2, "signed"},
    Processor{"mobilenetv2", false, true, 2, "signed"}, Processor{"mobilevit", false, true, 3, ""},
};

Processor findProcessor(const JsonFields &fields, HubConfig &config)
{
    const std::string type =
        fields.text("image_processor_type")
            .value_or(fields.text("feature_extractor_type").value_or(config.architecture));
    std::string name =
        lowerCase(type.substr(0, std::min(type.find("ImageProcessor"), type.find("FeatureExtractor"))));
    std::erase(name, '_');
    if (name == "resnet" || name == "regnet" || name == "convnextv2")
        name = "convnext";
    if (name == "swin" || name == "swinv2")
        name = "vit";
    if (const auto found = std::ranges::find(processors, name, &Processor::name); found != processors.end())
        return *found;
    config.inexactSteps.push_back(type.empty() ? "an image processor that it does not name"
                                               : fmt::format("the image processor of \"{}\"", type));
    return processors.front();
}

struct Size
{
    int height = 0;
    int width = 0;
    int shorterSide = 0;
};

Size readSize(const JsonFields &fields, const char *key, bool loneSizeIsSquare)
{
    const Json *value = fields.find(key);
    Size size;
    if (value && value->is_number()) {
        const int side = *fields.integer(key);
        size = loneSizeIsSquare ? Size{side, side} : Size{0, 0, side};
    } else if (value && value->is_array()) {
        const std::vector<int> sides = fields.integers(key, 2);
        size = {sides[0], sides[1]};
    } else if (const auto sides = fields.object(key); sides && !sides->find("longest_edge")) {
        size = {sides->integer("height").value_or(0), sides->integer("width").value_or(0),
                sides->integer("shortest_edge").value_or(0)};
    }
    if (size.shorterSide < 1 && std::min(size.height, size.width) < 1)
        throw BadSetting(
            fmt::format("\"{}\" must give a height and a width, or the shortest edge alone", key));
    return size;
}

void readGeometry(const JsonFields &fields, const Processor &processor, HubConfig &config)
{
    Preprocessing &result = *config.preprocessing;
    const bool crops = fields.flag("do_center_crop").value_or(processor.crops);
    if (!fields.flag("do_resize").value_or(true)) {
        if (crops)
            config.inexactSteps.emplace_back("cropping without resizing");
        return;
    }
    const Size size = readSize(fields, "size", processor.loneSizeIsSquare);
    Size input = size.shorterSide ? Size{size.shorterSide, size.shorterSide} : size;
    result.shorterSide = size.shorterSide;
    if (processor.name == "convnext") {
        const double keptShare = fields.number("crop_pct").value_or(0.875);
        result.shorterSide = size.shorterSide < 384 ? uncroppedSide(size.shorterSide, keptShare) : 0;
    } else if (crops) {
        input = readSize(fields, "crop_size", true);
        if (!size.shorterSide && (input.height != size.height || input.width != size.width)) {
            config.inexactSteps.emplace_back("stretching and then cropping");
            result.shorterSide = std::min(size.height, size.width);
        }
    } else if (size.shorterSide) {
        config.inexactSteps.emplace_back("resizing with no crop");
    }
    result.shape.height = input.height;
    result.shape.width = input.width;
}

void readPixelValues(const JsonFields &fields, const Processor &processor, Preprocessing &result)
{
    const double factor =
        fields.flag("do_rescale").value_or(true) ? fields.number("rescale_factor").value_or(1 / 255.) : 1;
    result.scale = std::abs(255 * factor - 1) < 1e-9 ? 1 : 255 * factor;
    if (fields.flag("do_flip_channel_order").value_or(processor.name == "mobilevit"))
        result.colour = Preprocessing::Colour::Bgr;
    if (!fields.flag("do_normalize").value_or(!processor.normalisation.empty()))
        return;
    const auto &presets = preprocessingPresets();
    const auto usual = std::ranges::find(presets, processor.normalisation, &PreprocessingPreset::name);
    const Preprocessing &fallback = (usual == presets.end() ? presets.front() : *usual).preprocessing;
    result.mean = fields.find("image_mean") ? fields.numbers("image_mean") : fallback.mean;
    result.deviation = fields.find("image_std") ? fields.numbers("image_std") : fallback.deviation;
}

void noteUnknownSteps(const JsonFields &fields, HubConfig &config)
{
    constexpr std::array known = {"do_resize",       "do_center_crop", "do_rescale",
                                  "do_normalize",    "do_convert_rgb", "do_flip_channel_order",
                                  "do_reduce_labels"};
    for (const auto &item : fields.json().items()) {
        if (item.key().starts_with("do_") && item.value() == true &&
            !std::ranges::contains(known, item.key()))
            config.inexactSteps.push_back(fmt::format("the step \"{}\"", item.key()));
    }
}

} // namespace

std::optional<HubConfig> readModelConfig(const JsonFields &fields)
{
    std::optional<HubConfig> config;
    if (fields.find("pretrained_cfg") || (fields.find("architecture") && fields.find("crop_pct")))
        config = readTimmConfig(fields);
    else if (fields.find("id2label") || fields.find("architectures"))
        config = readHuggingFaceConfig(fields);
    if (config && !config->classNames.empty()) {
        if (config->classCount && std::ssize(config->classNames) != config->classCount)
            throw BadSetting(
                fmt::format("it has {} names for {} classes", config->classNames.size(), config->classCount));
        config->classCount = int(config->classNames.size());
    }
    return config;
}

void readProcessorConfig(const JsonFields &fields, HubConfig &config)
{
    constexpr std::array pillowFilters = {Nearest, Lanczos, Bilinear, Bicubic, Box};
    const Processor processor = findProcessor(fields, config);
    Preprocessing &result = config.preprocessing.emplace();
    result.shape.channels = config.channels;
    if (const int resample = fields.integer("resample").value_or(processor.resample);
        resample >= 0 && resample < 5)
        result.interpolation = pillowFilters.at(std::size_t(resample));
    else
        config.inexactSteps.push_back(fmt::format("Pillow's filter number {}", resample));
    readGeometry(fields, processor, config);
    readPixelValues(fields, processor, result);
    noteUnknownSteps(fields, config);
    checkSettings(result);
}

} // namespace latentlens
