#pragma once

#include "core/backends/onnx/Survey.h"

namespace latentlens::onnx {

struct Layer
{
    LayerInfo info;
    Tap tap; ///< Gives its latent vector.
};

/// The layers that lead to the logits, in order, and then the logits themselves.
std::vector<Layer> findLayers(const Graph &graph, const Survey &survey, const std::string &logits,
                              bool channelsLast);

} // namespace latentlens::onnx
