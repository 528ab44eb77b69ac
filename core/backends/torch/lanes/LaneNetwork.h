#pragma once

#include "core/backends/torch/lanes/Kernels.h"
#include "core/backends/torch/networks/Architectures.h"
#include "core/model/Learner.h"

namespace latentlens::libtorch::lanes {

/// A parameter's contiguous values and gradient, which outlive the network.
struct ParameterView
{
    const float *values = nullptr;
    float *gradient = nullptr;
};

/// Both passes of a small classifier such as LeNet-5, whose few channels leave LibTorch's convolutions mostly
/// idle. It takes a register's worth of images through all layers and back while they are in the cache.
class LaneNetwork
{
public:
    virtual ~LaneNetwork() = default;

    /// Adds the gradient of the mean cross-entropy to the parameters' own.
    virtual StepFigures addGradients(const Examples &examples, std::span<const int> rows,
                                     std::uint64_t key) = 0;
    virtual std::vector<float> predict(std::span<const float> images) = 0;
};

/// Whether it is a small chain of the layers that LeNet-5 and its mutants have.
bool suitsLanes(const Architecture &architecture);

/// The parameters go by "layer.parameter".
std::unique_ptr<LaneNetwork> makeLaneNetwork(const Architecture &architecture, const Kernels &kernels,
                                             const std::map<std::string, ParameterView> &parameters);

} // namespace latentlens::libtorch::lanes
