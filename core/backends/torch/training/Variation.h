#pragma once

#include "core/backends/torch/networks/Architectures.h"
#include "core/model/Recipe.h"

namespace latentlens::libtorch {

/// The built-in network with its changes, fitted to the input. What does not fit is an Error.
Architecture architectureOf(const NetworkChoice &choice);

/// What each layer gives for one image. A vector has one row and one column.
std::vector<ImageShape> outputShapes(const Architecture &architecture);

} // namespace latentlens::libtorch
