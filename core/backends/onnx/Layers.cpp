#include "core/backends/onnx/Layers.h"

#include "core/backends/onnx/ClassScores.h"
#include "core/backends/onnx/LayerNames.h"
#include "core/backends/onnx/Neurons.h"

namespace latentlens::onnx {
namespace {

struct FeatureAxis
{
    std::size_t index = 0;
    bool isGuess = false; ///< A reshape has cut the features up, as attention does into heads.
};

/// Follows the axis of the features through the graph: channels are not always second, nor features last.
class FeatureAxes
{
public:
    FeatureAxes(const Graph &graph, const ValueShapes &valueShapes, bool channelsLast)
        : m_graph(graph)
        , m_shapes(valueShapes)
    {
        const auto input = valueShapes.find(graph.input().name);
        if (input != valueShapes.end() && input->second.shape.size() == 4)
            m_axes[input->first] = {channelsLast ? 3U : 1U};
    }

    /// To be called in the graph's order.
    FeatureAxis learn(const Node &node, const Extent &extent)
    {
        const std::size_t last = extent.shape.size() - 1;
        // In a residual sum, the branch that still knows its features speaks for both.
        const auto input = std::ranges::min_element(node.inputs, {}, [&](const std::string &name) {
            return m_axes.contains(name) ? int(m_axes.at(name).isGuess) : 2;
        });
        FeatureAxis axis = guess(extent.shape);
        if (isWeighted(m_graph, node) || last == 1)
            axis = {node.op.starts_with("Conv") ? 1 : last};
        else if (m_axes.contains(*input))
            axis = follow(node, m_axes.at(*input), m_shapes.at(*input).shape, extent.shape);
        if (axis.index == extent.batchAxis || axis.index > last)
            axis.index = extent.batchAxis == last ? last - 1 : last;
        return m_axes[node.outputs.front()] = axis;
    }

private:
    static FeatureAxis guess(const Shape &shape) { return {shape.size() == 4 ? 1 : shape.size() - 1, true}; }

    static FeatureAxis follow(const Node &node, FeatureAxis axis, const Shape &before, const Shape &after)
    {
        if (const auto moved = std::ranges::find(node.permutation, std::int64_t(axis.index));
            moved != node.permutation.end())
            return {std::size_t(moved - node.permutation.begin()), axis.isGuess};
        if (axis.isGuess && before.size() != after.size())
            return guess(after);
        const std::int64_t length = before[axis.index];
        if (before.size() == after.size() && (node.op != "Reshape" || after[axis.index] == length))
            return axis;
        // Across a reshape the features keep their length, and mostly their end of the shape.
        const std::size_t last = after.size() - 1;
        for (const std::size_t candidate : {axis.index == 1 ? 1 : last, std::size_t(1), last}) {
            if (after[candidate] == length)
                return {candidate, axis.isGuess};
        }
        return guess(after);
    }

    const Graph &m_graph;
    const ValueShapes &m_shapes;
    std::unordered_map<std::string, FeatureAxis> m_axes;
};

/// Repeats get _1, _2 and so on, as with TorchScript. A derived name never displaces a module's own.
class DistinctNames
{
public:
    explicit DistinctNames(const std::vector<NodeNames> &names)
    {
        for (const NodeNames &node : names)
            m_unclaimed.insert(node.modules.begin(), node.modules.end());
        m_unclaimed.erase(logitsLayer);
        m_taken = m_unclaimed;
        m_taken.insert(logitsLayer);
    }

    std::string forModule(const std::string &name) { return m_unclaimed.erase(name) ? name : derived(name); }

    std::string derived(const std::string &wanted)
    {
        std::string name = wanted;
        while (!m_taken.insert(name).second)
            name = wanted + "_" + std::to_string(++m_repeats[wanted]);
        return name;
    }

private:
    std::unordered_set<std::string> m_unclaimed;
    std::unordered_set<std::string> m_taken;
    std::unordered_map<std::string, int> m_repeats;
};

/// Moving values about makes no layer, but flattening does: it keeps what averaging would lose.
bool isWorthListing(const Node &node, const Extent &extent)
{
    if (node.is({"Flatten", "Reshape"}))
        return extent.shape.size() == 2;
    return !node.is({"Identity", "Cast", "CastLike", "Dropout", "Transpose", "Squeeze", "Unsqueeze", "Slice",
                     "Split", "Expand", "Pad"});
}

Layer makeLayer(const Node &node, const Extent &extent, std::size_t featureAxis)
{
    Shape axes{std::int64_t(extent.batchAxis), std::int64_t(featureAxis)};
    for (std::int64_t axis = 0; axis < std::ssize(extent.shape); ++axis) {
        if (!std::ranges::contains(axes, axis))
            axes.push_back(axis);
    }
    return {{.kind = node.op, .shape = extent.ofOneImage(), .dimensions = int(extent.shape[featureAxis])},
            {node.outputs.front(), Tap::Form::Mean, axes}};
}

} // namespace

std::optional<Tap> findFeatures(const Graph &graph, const std::string &logits)
{
    for (const Node *node = graph.producer(logits); node;) {
        const auto carries = [&](const std::string &value) { return graph.carriesImages(value); };
        if (std::ranges::count_if(node->dataInputs(), carries) != 1)
            break;
        const std::string &source = *std::ranges::find_if(node->inputs, carries);
        // A convolution whose whole output is the logits is a dense layer too.
        if (node->is({"Gemm", "MatMul", "Conv"}))
            return Tap{source};
        if (node->is({"QGemm", "QLinearMatMul"}))
            return Tap{.value = source, .replayed = {node->outputs.front()}};
        if (!node->is({"Identity", "Cast", "CastLike", "Dropout", "Reshape", "Flatten", "Squeeze",
                       "Unsqueeze", "Add", "Sub", "Mul", "Div", "BatchNormalization", "QuantizeLinear",
                       "DequantizeLinear"}))
            break;
        node = graph.producer(source);
    }
    return std::nullopt;
}

std::vector<Layer> findLayers(const Graph &graph, const ValueShapes &valueShapes, const std::string &logits,
                              bool channelsLast)
{
    const auto needed = graph.sourcesOf({&logits, 1});
    std::vector<const Node *> nodes;
    for (const Node &node : graph.nodes()) {
        const auto leadsOn = [&](const std::string &value) {
            return graph.carriesImages(value) && needed.contains(value);
        };
        if (std::ranges::any_of(node.outputs, leadsOn))
            nodes.push_back(&node);
    }
    const std::vector<NodeNames> names = nameNodes(graph, nodes);
    const auto neurons = findNeurons(graph, nodes);
    DistinctNames distinct(names);
    FeatureAxes featureAxes(graph, valueShapes, channelsLast);

    std::vector<Layer> layers;
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        const Node &node = *nodes[index];
        const auto found = valueShapes.find(node.outputs.front());
        if (found == valueShapes.end() || node.isQuantised() || found->second.shape.size() < 2 ||
            std::ranges::contains(found->second.shape, 0))
            continue;
        const Extent &extent = found->second;
        const FeatureAxis features = featureAxes.learn(node, extent);
        const bool isMinor = names[index].isInner || features.isGuess || !isWorthListing(node, extent);
        Layer layer = makeLayer(node, extent, features.index);
        layer.info.holdsNeurons = neurons.contains(found->first);
        const auto add = [&](std::string name) {
            layer.info.name = std::move(name);
            layers.push_back(layer);
            layer.info.holdsNeurons = false;
        };
        for (const std::string &module : names[index].modules)
            add(distinct.forModule(module));
        if (names[index].modules.empty() && (layer.info.holdsNeurons || !isMinor))
            add(distinct.derived(names[index].operation));
    }
    const int classCount = classCountOf(valueShapes.at(logits).ofOneImage());
    layers.push_back(
        {{logitsLayer, nodes.empty() ? "input" : nodes.back()->op, {classCount}, classCount}, {logits}});
    return layers;
}

} // namespace latentlens::onnx
