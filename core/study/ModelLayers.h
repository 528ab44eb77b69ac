#pragma once

#include "core/model/OpenModel.h"

namespace latentlens {

struct ModelLayers
{
    ImageShape input;
    bool inputIsGuessed = false;
    std::vector<LayerInfo> layers;
};

/// Sides that neither the request nor the model fixes are tried with the common sizes.
ModelLayers listLayers(const OpenedModel &model, RunRequest request);

/// "16 x 5 x 5".
std::string describeShape(std::span<const std::int64_t> shape);

} // namespace latentlens
