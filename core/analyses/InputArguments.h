#pragma once

#include "core/analyses/Parameter.h"
#include "core/extraction/InputSettings.h"

namespace latentlens {

WeightsOptions weightsOptions(const Arguments &arguments);

/// The group "Preprocessing", for any verb that feeds images to a model.
Parameters preprocessingParameters();
InputSettings inputSettings(const Arguments &arguments);

} // namespace latentlens
