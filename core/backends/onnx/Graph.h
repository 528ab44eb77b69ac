#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace latentlens::onnx {

using Shape = std::vector<std::int64_t>;

/// ONNX's numbers for the types that we tell apart.
enum class ElementType {
    Unknown = 0,
    Float = 1,
    Uint8 = 2,
    Int8 = 3,
    Half = 10,
    Double = 11,
    BrainFloat = 16
};

/// An input or output, as declared.
struct Port
{
    std::string name;
    ElementType type = ElementType::Unknown;
    Shape shape; ///< 0 for a side that is left open.

    bool isFloating() const;
};

struct Node
{
    std::string op;
    std::string name;
    std::vector<std::string> inputs; ///< With those that its subgraphs take from outside.
    std::vector<std::string> outputs;
    Shape permutation;      ///< Of a Transpose.
    std::string nameScopes; ///< What PyTorch's newer exporter notes of the modules around it.

    bool is(std::initializer_list<std::string_view> ops) const { return std::ranges::contains(ops, op); }
    /// Whether it gives integers that stand for real numbers.
    bool isQuantised() const { return op.starts_with("QLinear") || is({"QGemm", "QuantizeLinear"}); }
    /// CastLike takes only a type from its second input.
    std::span<const std::string> dataInputs() const
    {
        return std::span(inputs).first(op == "CastLike" ? 1 : inputs.size());
    }
};

/// The structure of a model, without its weights.
class Graph
{
public:
    /// The weights are the stored values that hold more than one real number.
    Graph(std::vector<Node> nodes, Port input, std::vector<Port> outputs,
          std::unordered_set<std::string> weights);

    /// Each comes after those that feed it.
    const std::vector<Node> &nodes() const { return m_nodes; }
    const Port &input() const { return m_input; }
    const std::vector<Port> &outputs() const { return m_outputs; }

    /// Null for the input and for weights.
    const Node *producer(const std::string &value) const;

    /// Whether the value depends on the pixels. Weights and sizes do not.
    bool carriesImages(const std::string &value) const { return m_fromImages.contains(value); }

    /// Whether the value is made of weights alone, and not of single numbers, sizes or indices.
    bool holdsWeights(const std::string &value) const { return m_weights.contains(value); }

    /// Whether one of the two operands, as of a sum, is the same for every image.
    bool hasConstant(const Node &node) const
    {
        return !carriesImages(node.inputs.front()) || !carriesImages(node.inputs.back());
    }

    /// The values, and all that they are computed from.
    std::unordered_set<std::string> sourcesOf(std::span<const std::string> values) const;

private:
    std::vector<Node> m_nodes;
    Port m_input;
    std::vector<Port> m_outputs;
    std::unordered_map<std::string, std::size_t> m_producers;
    std::unordered_set<std::string> m_fromImages;
    std::unordered_set<std::string> m_weights;
};

/// "3 x 224 x 224", with "any" for an open side.
std::string describe(const Shape &shape);

} // namespace latentlens::onnx
