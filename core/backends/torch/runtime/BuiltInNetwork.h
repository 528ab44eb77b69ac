#pragma once

#include "core/backends/torch/networks/Architectures.h"
#include "core/backends/torch/runtime/Network.h"

#include <ATen/core/Tensor.h>

#include <map>

namespace latentlens::libtorch {

/// By "layer.parameter".
using Weights = std::map<std::string, at::Tensor>;

/// The architecture in evaluation mode. The weights must hold all its parameters.
std::shared_ptr<const Network> makeBuiltInNetwork(Architecture architecture, Weights weights);

} // namespace latentlens::libtorch
