#pragma once

#include "core/backends/onnx/ValueShapes.h"

namespace latentlens::onnx {

struct Layer
{
    LayerInfo info;
    Tap tap; ///< Gives its latent vector.
};

/// What feeds the dense layer that gives the logits, if one does.
std::optional<Tap> findFeatures(const Graph &graph, const std::string &logits);

/// The layers that lead to the logits, in order, and then the logits themselves.
std::vector<Layer> findLayers(const Graph &graph, const ValueShapes &valueShapes, const std::string &logits,
                              bool channelsLast);

} // namespace latentlens::onnx
