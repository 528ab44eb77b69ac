#pragma once

#include "core/backends/onnx/Graph.h"

namespace latentlens::onnx {

/// What a node's result may be called.
struct NodeNames
{
    /// The PyTorch modules whose result it is, innermost first, as far as the exporter left word of them.
    std::vector<std::string> modules;
    /// Its own name, such as "layer1.0.add".
    std::string operation;
    /// Whether it is only a step within a module that has no parts, such as a Linear's product before the
    /// bias.
    bool isInner = false;
};

/// For the nodes that carry images, in the graph's order. The names are not yet distinct.
std::vector<NodeNames> nameNodes(const Graph &graph, std::span<const Node *const> nodes);

} // namespace latentlens::onnx
