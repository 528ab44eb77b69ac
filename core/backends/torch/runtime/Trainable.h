#pragma once

#include "core/backends/torch/networks/Architectures.h"
#include "core/model/Learner.h"

#include <torch/csrc/jit/api/module.h>

namespace latentlens::libtorch {

/// A TorchScript module on the CPU, with its first weights.
struct Trainable
{
    torch::jit::Module module;
    std::optional<Architecture> architecture; ///< Of a built-in network.
    /// From images with their channels first to what Learner::predict() gives. The flag is training mode.
    std::function<at::Tensor(const at::Tensor &images, bool isTraining)> forward;
};

Trainable makeTrainable(const TrainingRecipe &recipe, ModelFormat sourceFormat);

} // namespace latentlens::libtorch
