#include "core/backends/onnx/Graph.h"

#include "core/base/Text.h"

#include <set>
#include <utility>

namespace latentlens::onnx {
namespace {

/// Keeps the file's order where it can. The format demands a sorted graph, but edited files often are not.
std::vector<Node> sorted(std::vector<Node> nodes)
{
    std::unordered_map<std::string, std::vector<std::size_t>> readers;
    for (const Node &node : nodes) {
        for (const std::string &output : node.outputs)
            readers[output];
    }
    readers.erase("");
    std::vector<int> missingInputs(nodes.size());
    std::set<std::size_t> ready;
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        for (const std::string &input : nodes[index].inputs) {
            if (const auto found = readers.find(input); found != readers.end()) {
                found->second.push_back(index);
                ++missingInputs[index];
            }
        }
        if (missingInputs[index] == 0)
            ready.insert(index);
    }
    std::vector<Node> result;
    while (!ready.empty()) {
        result.push_back(std::move(nodes[ready.extract(ready.begin()).value()]));
        for (const std::string &output : result.back().outputs) {
            for (const std::size_t reader : std::exchange(readers[output], {})) {
                if (--missingInputs[reader] == 0)
                    ready.insert(reader);
            }
        }
    }
    return result;
}

} // namespace

bool Port::isFloating() const
{
    using enum ElementType;
    return type == Float || type == Half || type == Double || type == BrainFloat;
}

Graph::Graph(std::vector<Node> nodes, Port input, std::vector<Port> outputs,
             std::unordered_set<std::string> weights)
    : m_nodes(sorted(std::move(nodes)))
    , m_input(std::move(input))
    , m_outputs(std::move(outputs))
    , m_fromImages{m_input.name}
    , m_weights(std::move(weights))
{
    for (std::size_t index = 0; index < m_nodes.size(); ++index) {
        const Node &node = m_nodes[index];
        const auto reads = [&](const std::unordered_set<std::string> &values) {
            return !node.is({"Shape", "Size"}) &&
                   std::ranges::any_of(node.dataInputs(),
                                       [&](const auto &name) { return values.contains(name); });
        };
        const bool fromImages = reads(m_fromImages);
        const bool fromWeights = reads(m_weights);
        for (const std::string &output : node.outputs) {
            if (output.empty())
                continue;
            m_producers.emplace(output, index);
            if (fromImages)
                m_fromImages.insert(output);
            else if (fromWeights)
                m_weights.insert(output);
        }
    }
}

const Node *Graph::producer(const std::string &value) const
{
    const auto found = m_producers.find(value);
    return found == m_producers.end() ? nullptr : &m_nodes[found->second];
}

std::unordered_set<std::string> Graph::sourcesOf(std::span<const std::string> values) const
{
    std::unordered_set<std::string> sources;
    std::vector<std::string> pending(values.begin(), values.end());
    while (!pending.empty()) {
        const std::string value = std::move(pending.back());
        pending.pop_back();
        if (value.empty() || !sources.insert(value).second)
            continue;
        if (const Node *node = producer(value))
            pending.insert(pending.end(), node->inputs.begin(), node->inputs.end());
    }
    return sources;
}

std::string describe(const Shape &shape)
{
    std::vector<std::string> sides;
    for (const std::int64_t side : shape)
        sides.push_back(side > 0 ? std::to_string(side) : "any");
    return join(sides, " x ");
}

} // namespace latentlens::onnx
