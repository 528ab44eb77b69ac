#include "core/backends/onnx/OnnxFile.h"

#include "core/backends/onnx/WireEdits.h"
#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/model/TrainingMode.h"

#include <OnnxWire.pb.h>
#include <fmt/format.h>

#include <array>
#include <climits>

namespace latentlens::onnx {
namespace fs = std::filesystem;
namespace {

Error damaged(const fs::path &path)
{
    return {Error::Kind::Input, path, "This ONNX file is cut off or damaged.", "Copy or download it again."};
}

std::unique_ptr<wire::Model> parse(const fs::path &path)
{
    const InputFile file(path);
    if (file.size() > INT_MAX)
        throw Error(Error::Kind::Limit, path, "An ONNX file cannot be larger than 2 GB.",
                    "Save it with its weights in a side file (save_as_external_data).");
    auto model = std::make_unique<wire::Model>();
    // The operator sets follow the graph, so a file that lacks them ends too early.
    if (!model->ParseFromString(file.head(file.size())) || !model->has_graph() ||
        model->opset_import().empty())
        throw damaged(path);
    return model;
}

template <typename Entries>
std::string valueOf(const Entries &entries, std::string_view key)
{
    const auto found =
        std::ranges::find_if(entries, [&](const wire::Entry &entry) { return entry.key() == key; });
    return found == entries.end() ? std::string() : found->value();
}

Port toPort(const wire::Value &value)
{
    const auto &tensor = value.type().tensor_type();
    Port port{value.name(), ElementType(tensor.elem_type())};
    for (const auto &side : tensor.shape().dim())
        port.shape.push_back(std::max<std::int64_t>(side.dim_value(), 0));
    return port;
}

/// Names are unique across subgraphs, so their inner ones do no harm in the list.
void collectInputs(const wire::Node &node, std::vector<std::string> &inputs)
{
    inputs.insert(inputs.end(), node.input().begin(), node.input().end());
    for (const wire::Attribute &attribute : node.attribute()) {
        for (const wire::Node &inner : attribute.g().node())
            collectInputs(inner, inputs);
        for (const wire::Value &output : attribute.g().output())
            inputs.push_back(output.name());
    }
}

Node toNode(const wire::Node &source)
{
    Node node{.op = source.op_type(),
              .name = source.name(),
              .outputs = {source.output().begin(), source.output().end()},
              .nameScopes = valueOf(source.metadata_props(), "pkg.torch.onnx.name_scopes")};
    collectInputs(source, node.inputs);
    // So that a first input and output can be named without a test, as "".
    node.inputs.resize(std::max<std::size_t>(node.inputs.size(), 1));
    node.outputs.resize(std::max<std::size_t>(node.outputs.size(), 1));
    for (const wire::Attribute &attribute : source.attribute()) {
        if (attribute.name() == "perm")
            node.permutation.assign(attribute.ints().begin(), attribute.ints().end());
    }
    return node;
}

Port findImageInput(const wire::Graph &graph, const std::vector<Node> &nodes, const fs::path &path)
{
    std::unordered_set<std::string> read;
    for (const Node &node : nodes)
        read.insert(node.inputs.begin(), node.inputs.end());
    for (const wire::Tensor &weight : graph.initializer())
        read.erase(weight.name());
    std::vector<std::string> names;
    Port port;
    for (const wire::Value &input : graph.input()) {
        if (read.contains(input.name())) {
            names.push_back(input.name());
            port = toPort(input);
        }
    }
    if (names.size() == 1)
        return port;
    const std::string count = counted(std::ssize(names), "input");
    names.resize(std::min<std::size_t>(names.size(), 5));
    throw Error(Error::Kind::Model, path,
                fmt::format("The model takes {} ({}), and LatentLens gives it images alone.", count,
                            join(names, ", ")),
                "Export a model with one input, and with its weights.");
}

/// onnxscript 0.5, which torch.onnx.export calls by default, names the bias of a folded batch norm after the
/// convolution's input. Where two read one input, as in a ResNet's shortcuts, one bias overwrites the other.
void refuseOverwrittenBiases(const std::vector<Node> &nodes, const fs::path &path)
{
    std::unordered_set<std::string> biases;
    for (const Node &node : nodes) {
        const bool isFolded = node.inputs.size() == 3 && node.name.starts_with("node_" + node.op) &&
                              node.inputs[2] == node.inputs[0] + "_bias";
        if (isFolded && !biases.insert(node.inputs[2]).second)
            throw Error(
                Error::Kind::Model, path,
                fmt::format(
                    "The exporter's optimiser gave two layers the one bias \"{}\", so this file does not "
                    "compute what the PyTorch model does.",
                    node.inputs[2]),
                "Export it again with export_model.py, or with torch.onnx.export(..., optimize=False).");
    }
}

std::unordered_set<std::string> namesOfWeights(const wire::Graph &graph)
{
    const auto isWeight = [](const wire::Tensor &tensor) {
        constexpr std::array indicesAndFlags{6, 7, 9}; // INT32, INT64 and BOOL
        return !std::ranges::contains(indicesAndFlags, tensor.data_type()) &&
               std::ranges::any_of(tensor.dims(), [](std::int64_t side) { return side > 1; });
    };
    std::unordered_set<std::string> names;
    for (const wire::Tensor &tensor : graph.initializer()) {
        if (isWeight(tensor))
            names.insert(tensor.name());
    }
    for (const wire::Node &node : graph.node()) {
        if (node.op_type() == "Constant" && node.attribute_size() > 0 &&
            (isWeight(node.attribute(0).t()) || node.attribute(0).name() == "value_floats"))
            names.insert(node.output().begin(), node.output().end());
    }
    return names;
}

Graph toGraph(const wire::Graph &graph, const fs::path &path)
{
    std::vector<Node> nodes;
    for (const wire::Node &node : graph.node())
        nodes.push_back(toNode(node));
    std::vector<Port> outputs;
    for (const wire::Value &output : graph.output())
        outputs.push_back(toPort(output));
    refuseOverwrittenBiases(nodes, path);
    Port input = findImageInput(graph, nodes, path);
    Graph result(std::move(nodes), std::move(input), std::move(outputs), namesOfWeights(graph));
    // Sorting leaves out the nodes of a cycle.
    if (std::ssize(result.nodes()) != graph.node_size() || result.outputs().empty())
        throw damaged(path);
    return result;
}

} // namespace

OnnxFile::OnnxFile(fs::path path)
    : m_path(std::move(path))
    , m_model(parse(m_path))
{
    m_weights = detachWeights(*m_model->mutable_graph(), m_path, m_sideFiles);
    const TrainingLayers repaired = leaveTrainingMode(*m_model->mutable_graph());
    if (repaired.batchNorms + repaired.dropouts > 0)
        m_findings.push_back(trainingModeFinding(repaired.batchNorms > 0));
    m_outputLabels = giveFloats(*m_model->mutable_graph());
    m_graph = toGraph(m_model->graph(), m_path);
}

OnnxFile::~OnnxFile() = default;

std::vector<fs::path> OnnxFile::sideFilesOf(const fs::path &path)
{
    return findSideFiles(*parse(path)->mutable_graph(), path);
}

std::string OnnxFile::metadata() const
{
    return valueOf(m_model->metadata_props(), "latentlens");
}

std::map<std::string, std::string> OnnxFile::properties() const
{
    std::map<std::string, std::string> entries;
    for (const wire::Entry &entry : m_model->metadata_props())
        entries.emplace(entry.key(), entry.value());
    return entries;
}

std::int64_t OnnxFile::operatorSet() const
{
    for (const wire::OperatorSet &set : m_model->opset_import()) {
        if (set.domain().empty() || set.domain() == "ai.onnx")
            return set.version();
    }
    return 0;
}

std::string OnnxFile::withTaps(std::span<const Tap> taps) const
{
    wire::Model model = *m_model;
    addTaps(*model.mutable_graph(), graph(), taps, model.ir_version() < 4);
    return model.SerializeAsString();
}

} // namespace latentlens::onnx
