#include "core/model/SideConfig.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/model/ConfigFiles.h"
#include "core/model/HubConfigs.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens {
namespace fs = std::filesystem;
namespace {

constexpr const char *setByHand = "Give the preprocessing and the class names yourself.";

/// False, with a warning, if the file is there but cannot be used.
template <typename Reader>
bool readConfigFile(const fs::path &path, std::vector<Finding> &findings, Reader reader)
{
    std::string cause;
    try {
        if (!isPresent(path))
            return true;
        const Json parsed = parseJsonObject(readConfigText(path));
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

/// Why the configuration cannot be this model's, or nothing.
std::optional<std::string> findMismatch(const HubConfig &config, const Model &model)
{
    if (!config.classifiesImages)
        return "It is not for an image classifier.";
    const ModelInfo &info = model.info();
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
