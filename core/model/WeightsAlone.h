#pragma once

#include "core/model/Backend.h"

namespace latentlens {

/// Opens a file of weights as the network that the configuration beside it states, if there is one. An Error
/// if that is not exactly a built-in network, or if it has another pooling than the one given.
std::unique_ptr<Model> openWeightsAlone(const std::filesystem::path &file, ModelFormat format,
                                        DeviceChoice device, const WeightsOptions &options);

} // namespace latentlens
