#pragma once

#include "core/backends/torch/runtime/Device.h"

namespace latentlens::libtorch {

std::unique_ptr<NeighbourEngine> makeNeighbourEngine(Device device);

} // namespace latentlens::libtorch
