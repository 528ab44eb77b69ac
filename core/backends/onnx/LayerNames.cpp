#include "core/backends/onnx/LayerNames.h"

#include "core/base/Text.h"

#include <optional>

namespace latentlens::onnx {
namespace {

/// The paths of the modules around a node, outermost first.
using Scopes = std::vector<std::string>;

/// The newer exporter notes "['', 'layer1', 'layer1.0', 'relu_3']": the root, the modules, and the operation.
Scopes scopesFromNote(std::string_view note)
{
    const std::vector<std::string> pieces = split(note, '\'');
    Scopes scopes;
    for (std::size_t index = 3; index + 3 < pieces.size(); index += 2)
        scopes.push_back(pieces[index]);
    return scopes;
}

/// The older one names a node "/layer1/layer1.0/conv1/Conv": a numbered child repeats its parent's name.
Scopes scopesFromName(std::string_view name)
{
    const std::vector<std::string> pieces = split(name, '/');
    Scopes scopes;
    for (std::size_t index = 1; index + 1 < pieces.size(); ++index) {
        const std::string &parent = pieces[index - 1];
        const std::string &piece = pieces[index];
        if (scopes.empty())
            scopes.push_back(piece);
        else
            scopes.push_back(scopes.back() +
                             (piece.starts_with(parent + ".") ? piece.substr(parent.size()) : "." + piece));
    }
    return scopes;
}

std::optional<Scopes> scopesOf(const Node &node)
{
    if (!node.nameScopes.empty())
        return scopesFromNote(node.nameScopes);
    if (node.name.starts_with('/'))
        return scopesFromName(node.name);
    return std::nullopt;
}

/// "conv1" for a node that reads "conv1.weight" or "conv1.bias".
std::string moduleOfWeights(const Graph &graph, const Node &node)
{
    for (const std::string &input : node.inputs) {
        if (!graph.carriesImages(input) && (input.ends_with(".weight") || input.ends_with(".bias")))
            return input.substr(0, input.rfind('.'));
    }
    return {};
}

/// Both exporters fold a batch norm into the convolution before it, and keep only the convolution's name.
/// The older then renames both weights; the newer drops the node's scopes.
bool hasFoldedNorm(const Node &node)
{
    return node.op == "Conv" && node.inputs.size() == 3 &&
           ((node.inputs[1].starts_with("onnx::Conv_") && node.inputs[2].starts_with("onnx::Conv_")) ||
            (node.nameScopes.empty() && node.name.starts_with("node_Conv_")));
}

/// As PyTorch calls it, where that is plain.
std::string operationName(const Node &node)
{
    if (node.op == "Gemm")
        return "linear";
    return node.op == "ReduceMean" ? "mean" : lowerCase(node.op);
}

NodeNames nameUnscoped(const Graph &graph, const Node &node)
{
    // Other converters keep the framework's names, as in "sequential/dense/BiasAdd".
    const bool isNumbered =
        node.name.empty() || node.name.starts_with("node_") || node.name.starts_with(node.op + "_");
    NodeNames names{.operation = isNumbered ? operationName(node) : node.name.substr(0, node.name.find(';'))};
    if (std::string module = moduleOfWeights(graph, node); !module.empty())
        names.modules.push_back(module + (hasFoldedNorm(node) ? "+norm" : ""));
    return names;
}

} // namespace

std::vector<NodeNames> nameNodes(const Graph &graph, std::span<const Node *const> nodes)
{
    std::vector<std::optional<Scopes>> scopes;
    std::unordered_set<std::string> containers;
    for (const Node *node : nodes) {
        scopes.push_back(scopesOf(*node));
        if (scopes.back() && !scopes.back()->empty())
            containers.insert(scopes.back()->begin(), scopes.back()->end() - 1);
    }
    scopes.emplace_back(Scopes());
    std::vector<NodeNames> result;
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        const Node &node = *nodes[index];
        if (!scopes[index]) {
            result.push_back(nameUnscoped(graph, node));
            continue;
        }
        const Scopes &own = *scopes[index];
        const std::optional<Scopes> &next = scopes[index + 1];
        // The next node may have lost its scopes to an optimiser. Then only its weights can say where it is.
        const std::string nextModule = next ? "" : moduleOfWeights(graph, *nodes[index + 1]);
        const auto endsHere = [&](const std::string &module) {
            if (next)
                return !std::ranges::contains(*next, module);
            return nextModule.empty() ? !containers.contains(module)
                                      : !(nextModule + ".").starts_with(module + ".");
        };
        NodeNames names{.operation = (own.empty() ? "" : own.back() + ".") + operationName(node),
                        .isInner = !own.empty() && !containers.contains(own.back())};
        for (auto module = own.rbegin(); module != own.rend() && endsHere(*module); ++module)
            names.modules.push_back(*module);
        if (hasFoldedNorm(node) && !names.modules.empty())
            names.modules.front() += "+norm";
        result.push_back(std::move(names));
    }
    return result;
}

} // namespace latentlens::onnx
