#pragma once

#include "core/analyses/Analysis.h"
#include "core/model/Recipe.h"

namespace latentlens {

/// --arch, without a default.
Parameter architectureParameter(std::string help);
const BuiltInNetworkInfo &builtInNetworkNamed(const std::string &name);

/// The group "Training": the epochs, the optimiser and the seed.
Parameters trainingParameters(int defaultEpochs);
TrainingSettings trainingSettings(const Arguments &arguments);

/// The group "Faults": departures from the published network and from a correct training loop.
Parameters faultParameters();
void applyFaultArguments(const Arguments &arguments, TrainingRecipe &recipe);

} // namespace latentlens
