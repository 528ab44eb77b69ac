#pragma once

#include "core/model/JsonFields.h"

// The settings files of timm and Hugging Face. Each reader throws BadSetting.
namespace latentlens {

struct HubConfig
{
    std::string architecture; ///< timm's name, or Hugging Face's model type.
    bool classifiesImages = true;
    int classCount = 0; ///< 0 if it does not say.
    int channels = 3;
    std::vector<std::string> classNames;
    std::optional<Preprocessing> preprocessing;
    std::vector<std::string> inexactSteps; ///< What it asks for that the preprocessing does not reproduce.
};

/// A config.json of either library. Nothing if it is of neither.
std::optional<HubConfig> readModelConfig(const JsonFields &fields);

/// Adds a preprocessor_config.json to what config.json said.
void readProcessorConfig(const JsonFields &fields, HubConfig &config);

} // namespace latentlens
