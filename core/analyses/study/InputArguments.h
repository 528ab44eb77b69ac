#pragma once

#include "core/analyses/Parameter.h"
#include "core/extraction/InputSettings.h"

namespace latentlens {

Parameter poolingParameter();

/// The group "Preprocessing", for any verb that feeds images to a model.
Parameters preprocessingParameters();
InputSettings inputSettings(const Arguments &arguments);

} // namespace latentlens
