#pragma once

#include "core/model/EditableModel.h"
#include "core/model/Examples.h"
#include "core/model/Recipe.h"
#include "core/mutation/faults/Operators.h"

// Each of these leaves its subject alone unless the fault is of its kind.
namespace latentlens::mutation {

/// The faults of the optimiser and of the network.
TrainingRecipe withFault(TrainingRecipe recipe, const Fault &fault);

void injectFault(Examples &examples, int classCount, const Fault &fault, std::uint64_t seed);

/// Neurons are drawn from all layers but the last, unless that is the only one, and are at least one.
void injectFault(std::vector<WeightLayer> &layers, const Fault &fault, std::uint64_t seed);

} // namespace latentlens::mutation
