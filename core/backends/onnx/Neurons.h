#pragma once

#include "core/backends/onnx/Graph.h"

namespace latentlens::onnx {

/// A convolution, or a product with weights.
bool isWeighted(const Graph &graph, const Node &node);

/// For each weighted one of the nodes, the value after its activation. That may follow a normalisation, a
/// pooling or a residual sum. Without one, it is the value after its bias and normalisation.
std::unordered_set<std::string> findNeurons(const Graph &graph, std::span<const Node *const> nodes);

} // namespace latentlens::onnx
