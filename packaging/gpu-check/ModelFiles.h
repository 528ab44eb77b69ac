#pragma once

#include "core/backends/torch/networks/Architectures.h"

#include <filesystem>

namespace latentlens::gpucheck {

/// From -1 to 1, and the same for the same seed.
std::vector<float> randomValues(std::size_t count, unsigned seed);

/// Random weights that keep the activations at about their size, as a safetensors file.
void writeWeights(const libtorch::Architecture &architecture, const std::filesystem::path &file);

inline constexpr ImageShape scriptedInput{3, 32, 32};

/// TorchScript with what goes wrong between devices: a tensor made on the fly, a cast to the CPU, attention,
/// a step in place and a softmax at the end.
void writeScriptedModel(const std::filesystem::path &file);

/// The logits of that model by LibTorch's own executor on the CPU.
std::vector<float> scriptedLogits(const std::filesystem::path &file, std::vector<float> images);

} // namespace latentlens::gpucheck
