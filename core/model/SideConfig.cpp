#include "core/model/SideConfig.h"

#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/model/HubConfigs.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens {
namespace fs = std::filesystem;
namespace {

constexpr const char *modelConfig = "config.json";
constexpr const char *processorConfig = "preprocessor_config.json";
constexpr std::uint64_t largestConfig = 64 << 20;
constexpr const char *setByHand = "Give the preprocessing and the class names yourself.";

bool isPresent(const fs::path &file)
{
    std::error_code ignored;
    return fs::exists(fs::symlink_status(file, ignored));
}

/// Follows links one at a time: in a Hugging Face cache the last leads away from the configuration.
std::optional<fs::path> findConfigFolder(fs::path file)
{
    for (int links = 0; links < 40; ++links) {
        const fs::path folder = fs::absolute(file).parent_path();
        // Hub repositories keep their ONNX copies one level down.
        for (const fs::path &place : {folder, folder.filename() == "onnx" ? folder.parent_path() : folder}) {
            if (isPresent(place / modelConfig) || isPresent(place / processorConfig))
                return place;
        }
        std::error_code notALink;
        file = folder / fs::read_symlink(file, notALink);
        if (notALink)
            break;
    }
    return std::nullopt;
}

/// False, with a warning, if the file is there but cannot be used.
template <typename Reader>
bool readConfigFile(const fs::path &path, std::vector<Finding> &findings, Reader reader)
{
    std::string cause;
    try {
        if (!isPresent(path))
            return true;
        const InputFile file(path);
        if (file.size() > largestConfig)
            throw BadSetting("it is larger than 64 MB");
        const Json parsed = parseJsonObject(file.head(largestConfig));
        reader(JsonFields(parsed));
        return true;
    } catch (const BadSetting &fault) {
        cause = fmt::format(": {}.", fault.what());
    } catch (const Error &error) {
        cause = ". " + error.cause();
    }
    findings.push_back(
        {Finding::Severity::Warning, "config-unreadable",
         fmt::format("The {} beside the model is not used{} Mend it, or give its settings yourself.",
                     path.filename().string(), cause)});
    return false;
}

/// The depth in "resnet50d" or "ResNet-18 weights", or 0.
int resNetDepth(std::string_view name)
{
    std::string lower = lowerCase(name);
    std::erase(lower, '-');
    if (!lower.starts_with("resnet"))
        return 0;
    return int(parseInteger(lower.substr(6, lower.find_first_not_of("0123456789", 6) - 6)).value_or(0));
}

/// Why the configuration cannot be this model's, or nothing.
std::optional<std::string> findMismatch(const HubConfig &config, const Model &model)
{
    if (!config.classifiesImages)
        return "It is not for an image classifier.";
    const ModelInfo &info = model.info();
    const int depth = resNetDepth(info.format);
    if (depth && resNetDepth(config.architecture) && depth != resNetDepth(config.architecture))
        return fmt::format("It is for {}, and the file holds {}.", config.architecture, info.format);

    const bool hasSize = config.preprocessing && config.preprocessing->shape.values() > 0;
    const ImageShape shape = hasSize ? config.preprocessing->shape : info.input;
    if (shape.values() == 0)
        return std::nullopt;
    std::optional<std::string> mismatch;
    for (const std::string &output : info.outputs.size() > 1 ? info.outputs : std::vector<std::string>(1)) {
        try {
            const int classCount = model.layers({.input = shape, .output = output}).back().dimensions;
            if (config.classCount == 0 || config.classCount == classCount)
                return std::nullopt;
            mismatch = fmt::format("It is for {}, and the model scores {}.",
                                   counted(config.classCount, "class", "classes"), grouped(classCount));
        } catch (const Error &error) {
            if (error.kind() == Error::Kind::Device)
                throw;
            mismatch = mismatch.value_or(error.cause());
        }
    }
    return mismatch;
}

} // namespace

void applySideConfig(OpenedModel &opened)
{
    const auto folder = findConfigFolder(opened.file);
    if (!folder || opened.preprocessing)
        return;
    std::optional<HubConfig> found;
    if (readConfigFile(*folder / modelConfig, opened.findings,
                       [&](const JsonFields &fields) { found = readModelConfig(fields); }) &&
        !found && isPresent(*folder / modelConfig))
        opened.findings.push_back(
            {Finding::Severity::Note, "config-unknown",
             "The config.json beside the model is not timm's or Hugging Face's, and is not used."});

    HubConfig config = found.value_or(HubConfig());
    const char *source = config.preprocessing ? modelConfig : processorConfig;
    if (!config.preprocessing &&
        !readConfigFile(*folder / processorConfig, opened.findings,
                        [&](const JsonFields &fields) { readProcessorConfig(fields, config); }))
        config.preprocessing.reset();
    if (!config.preprocessing && config.classNames.empty())
        return;

    if (const auto mismatch = findMismatch(config, *opened.model)) {
        opened.findings.push_back(
            {Finding::Severity::Warning, "config-of-another-model",
             fmt::format("The {} beside the model seems to be another model's, and is not used. {} {}",
                         found ? modelConfig : processorConfig, *mismatch, setByHand)});
        return;
    }
    if (opened.classNames.empty())
        opened.classNames = std::move(config.classNames);
    if (!config.preprocessing)
        return;
    opened.preprocessing = config.preprocessing;
    opened.preprocessingSource = source;
    if (!config.inexactSteps.empty())
        opened.findings.push_back(
            {Finding::Severity::Warning, "config-inexact",
             fmt::format("The {} asks for {}, which LatentLens may not reproduce exactly. It uses the "
                         "nearest settings that it has; check what the model sees.",
                         source, join(config.inexactSteps, " and "))});
}

} // namespace latentlens
