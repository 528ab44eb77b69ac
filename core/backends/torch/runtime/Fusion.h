#pragma once

#include "core/backends/torch/graph/Program.h"

namespace latentlens::libtorch {

/// Folds each batch normalisation into the convolution before it.
Program withFoldedNormalisation(Program program);

/// For the CPU, whose convolutions then keep the layout of their weights, and reorder no activations.
Program withChannelsLast(Program program);

} // namespace latentlens::libtorch
