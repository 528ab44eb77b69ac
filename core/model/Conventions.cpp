#include "core/model/Conventions.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/model/JsonFields.h"

#include <fmt/format.h>

namespace latentlens {
namespace {

using Properties = std::map<std::string, std::string>;

/// The texts in Python's print of a dict such as {0: 'cat', 1: "dog's"}.
std::vector<std::string> quotedTexts(std::string_view printed)
{
    std::vector<std::string> texts;
    char quote = 0;
    for (std::size_t at = 0; at < printed.size(); ++at) {
        const char letter = printed[at];
        if (quote == 0 && (letter == '\'' || letter == '"')) {
            quote = letter;
            texts.emplace_back();
        } else if (letter == quote) {
            quote = 0;
        } else if (quote != 0) {
            texts.back() += letter == '\\' && at + 1 < printed.size() ? printed[++at] : letter;
        }
    }
    return texts;
}

/// It is one JSON object in TorchScript, and in ONNX an entry for each key, as Python prints it.
void applyUltralytics(Properties properties, OpenedModel &opened)
{
    const Json config = Json::parse(properties["config.txt"], nullptr, false);
    for (const char *key : {"author", "task", "imgsz"}) {
        if (config.is_object() && config.contains(key) &&
            std::ranges::all_of(config[key], &Json::is_primitive))
            properties[key] = config[key].is_string() ? config[key].get<std::string>() : config[key].dump();
    }
    if (properties["author"] != "Ultralytics")
        return;
    if (const std::string &task = properties["task"]; task != "classify")
        throw Error(Error::Kind::Model, opened.file,
                    fmt::format("It is made for {}, and LatentLens analyses classification.",
                                task == "segment" ? "segmentation" : "detection"),
                    "Give a classifier, such as a model whose name ends in -cls.");
    if (opened.classNames.empty()) {
        opened.classNames = quotedTexts(properties["names"]);
        for (const Json &name : config.is_object() && config.contains("names") ? config["names"] : Json()) {
            if (name.is_string())
                opened.classNames.push_back(name);
        }
    }
    const Json size = Json::parse(properties["imgsz"], nullptr, false);
    const auto isSide = [](const Json &side) {
        return side.is_number_unsigned() && side > 0 && side < 1'000'000;
    };
    if (opened.preprocessing || size.empty() || !std::ranges::all_of(size, isSide))
        return;
    const int height = size.front();
    const int width = size.back();
    opened.preprocessing = {.shorterSide = height == width ? height : 0,
                            .shape = {opened.model->info().input.channels, height, width}};
    opened.preprocessingSource = "Ultralytics' metadata";
}

void applyImageMetadata(const Properties &properties, OpenedModel &opened)
{
    Properties folded;
    for (const auto &[key, value] : properties)
        folded[lowerCase(key)] = lowerCase(value);
    const std::string &range = folded["image.nominalpixelrange"];
    const std::string &format = folded["image.bitmappixelformat"];
    if (opened.preprocessing || range.empty())
        return;
    Preprocessing steps{.colour = format.starts_with("bgr") ? Preprocessing::Colour::Bgr
                                                            : Preprocessing::Colour::Rgb};
    if (range == "nominalrange_0_255" &&
        !std::ranges::contains(opened.findings, "byte-input", &Finding::code)) {
        steps.scale = 255;
    } else if (range == "nominalrange_16_235") {
        steps.scale = 219;
        steps.mean = {-16};
    } else if (range == "normalized_1_1") {
        steps.mean = steps.deviation = {0.5};
    }
    opened.preprocessing = steps;
    opened.preprocessingSource = "ONNX's image metadata";
}

} // namespace

void applyConventions(OpenedModel &opened)
{
    const ModelInfo &info = opened.model->info();
    applyUltralytics(info.properties, opened);
    applyImageMetadata(info.properties, opened);
    if (opened.classNames.empty())
        opened.classNames = info.outputLabels;
}

} // namespace latentlens
