#pragma once

#include "core/backends/torch/networks/Architectures.h"

// The built-in networks as TorchScript, so that what is trained is what is saved.
namespace latentlens::libtorch {

struct ScriptPart
{
    std::string path; ///< Of its module. The last part is the root, whose path is empty.
    std::vector<Parameter> parameters;
    std::string methods;
};

/// PyTorch's name for the operator.
std::string operatorName(NetworkLayer::Kind kind);

/// Each layer is a module of its own name.
std::vector<ScriptPart> scriptOf(const Architecture &architecture);

/// Its forward() rebuilds images in 0..1 from the latent mean. Its loss() samples, and gives the batch's mean
/// of the summed squared error and the divergence from the prior.
std::vector<ScriptPart> autoencoderScript(ImageShape input, int latentSize);

} // namespace latentlens::libtorch
