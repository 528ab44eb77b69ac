#pragma once

#include "core/backends/torch/graph/Batching.h"
#include "core/backends/torch/runtime/Device.h"

namespace at {
class Tensor;
}

namespace latentlens::libtorch {

/// From a batch of images to the logits and the requested layers, all on one device.
using Forward = std::function<std::vector<at::Tensor>(const at::Tensor &images)>;

struct RunPlan
{
    Forward forward;
    Device device;
    BatchRange batches;
    ImageShape input;
    RunnerInfo info;
    std::filesystem::path file;
};

std::unique_ptr<Runner> makeRunner(RunPlan plan);

} // namespace latentlens::libtorch
