#pragma once

#include "core/backends/torch/runtime/Network.h"

#include <optional>

namespace torch::jit {
struct Module;
}

namespace latentlens::libtorch {

/// Runs a module's forward method as in evaluation mode, node by node, and records it.
///
/// TorchScript has no hooks, and its executor inlines the modules away and profiles its first runs. Walking
/// the graphs ourselves keeps each module's name, whether it was traced or scripted, and needs no warm-up.
Recording recordForward(const torch::jit::Module &module, const at::Tensor &images, InputLayout layout);

struct ConvolutionChannels
{
    int given = 0;
    int wanted = 0;
};

/// Runs only as far as the first convolution. Nothing if there is none, or if the pass fails before it.
std::optional<ConvolutionChannels> firstConvolution(const torch::jit::Module &module,
                                                    const at::Tensor &images, InputLayout layout);

} // namespace latentlens::libtorch
