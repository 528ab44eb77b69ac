#pragma once

#include "core/backends/torch/graph/Program.h"

namespace latentlens::libtorch {

/// Folds each batch normalisation into the convolution before it. For any device.
Program withFoldedNormalisation(Program program);

/// Hands the convolutions to oneDNN, with channels last, their weights packed for this batch size, and their
/// residual sum and activation done in the same pass over memory. For the CPU.
Program withPackedConvolutions(Program program, int batchSize);

} // namespace latentlens::libtorch
