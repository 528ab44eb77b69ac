#pragma once

#include "core/backends/torch/graph/Program.h"

namespace latentlens::libtorch {

/// Folds each batch normalisation into the convolution before it.
Program withFoldedNormalisation(Program program);

} // namespace latentlens::libtorch
