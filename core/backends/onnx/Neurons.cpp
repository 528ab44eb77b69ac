#include "core/backends/onnx/Neurons.h"

namespace latentlens::onnx {
namespace {

/// Enough for the longest activation that exporters spell out, the tanh form of GELU.
constexpr std::size_t longestActivation = 16;

bool isNonLinear(const Node &node)
{
    return node.is({"Relu", "LeakyRelu", "PRelu", "Elu", "Selu", "Celu", "Gelu", "FastGelu", "QuickGelu",
                    "Erf", "Tanh", "Sigmoid", "HardSigmoid", "HardSwish", "Swish", "Mish", "Softplus",
                    "Softsign", "Clip"});
}

class NeuronFinder
{
public:
    NeuronFinder(const Graph &graph, std::span<const Node *const> nodes)
        : m_graph(graph)
    {
        for (const Node *node : nodes) {
            for (const std::string &input : node->inputs) {
                if (graph.carriesImages(input) && !std::ranges::contains(m_readers[input], node))
                    m_readers[input].push_back(node);
            }
        }
    }

    std::string afterActivation(const Node &weighted)
    {
        std::string normalised = weighted.outputs.front();
        for (std::string value = normalised;;) {
            const Node *next = soleReader(value);
            const bool isAdjustment = next && adjusts(*next);
            if (const Node *end = isAdjustment ? nullptr : activationEnd(value))
                return end->outputs.front();
            const bool moves =
                next && next->is({"Identity", "Cast", "Transpose", "QuantizeLinear", "DequantizeLinear"});
            if (!isAdjustment && !moves && !(next && next->is({"Add", "MaxPool", "AveragePool"})))
                return normalised;
            if (isAdjustment && value == normalised)
                normalised = next->outputs.front();
            value = next->outputs.front();
        }
    }

private:
    const Node *soleReader(const std::string &value)
    {
        const auto &readers = m_readers[value];
        return readers.size() == 1 ? readers.front() : nullptr;
    }

    /// A bias or a normalisation.
    bool adjusts(const Node &node) const
    {
        return node.op.ends_with("Normalization") || (node.op == "Add" && m_graph.hasConstant(node));
    }

    /// The last node of an activation that starts at the value. One that is spelt out, as x * sigmoid(x),
    /// ends where its branches have met again.
    const Node *activationEnd(const std::string &start)
    {
        std::unordered_set<std::string> known{start};
        std::vector<const Node *> waiting = m_readers[start];
        bool bent = false;
        for (std::size_t steps = 0; steps < longestActivation; ++steps) {
            const auto ready =
                std::ranges::find_if(waiting, [&](const Node *node) { return continues(*node, known); });
            if (ready == waiting.end())
                break;
            const Node *node = *ready;
            std::erase(waiting, node);
            bent = bent || isNonLinear(*node);
            if (bent && waiting.empty()) {
                // GELU's factor of a half may come last.
                const Node *factor = soleReader(node->outputs.front());
                return steps > 2 && factor && factor->op == "Mul" && m_graph.hasConstant(*factor) ? factor
                                                                                                  : node;
            }
            known.insert(node->outputs.front());
            waiting.append_range(m_readers[node->outputs.front()]);
        }
        return nullptr;
    }

    bool continues(const Node &node, const std::unordered_set<std::string> &known) const
    {
        return (isNonLinear(node) || node.is({"Mul", "Div", "Pow"}) ||
                (node.op == "Add" && known.size() > 1)) &&
               std::ranges::all_of(node.inputs, [&](const std::string &input) {
                   return known.contains(input) || !m_graph.carriesImages(input);
               });
    }

    const Graph &m_graph;
    std::unordered_map<std::string, std::vector<const Node *>> m_readers;
};

} // namespace

bool isWeighted(const Graph &graph, const Node &node)
{
    return node.is({"Conv", "ConvTranspose", "Gemm", "MatMul"}) && node.inputs.size() > 1 &&
           !graph.carriesImages(node.inputs[1]);
}

std::unordered_set<std::string> findNeurons(const Graph &graph, std::span<const Node *const> nodes)
{
    NeuronFinder finder(graph, nodes);
    std::unordered_set<std::string> neurons;
    for (const Node *node : nodes) {
        if (isWeighted(graph, *node))
            neurons.insert(finder.afterActivation(*node));
    }
    return neurons;
}

} // namespace latentlens::onnx
