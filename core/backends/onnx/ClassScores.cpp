#include "core/backends/onnx/ClassScores.h"

#include "core/backends/onnx/Neurons.h"
#include "core/base/Limits.h"
#include "core/base/Text.h"

#include <fmt/format.h>

namespace latentlens::onnx {
namespace {

const Node *inputNode(const Graph &graph, const Node &node, std::size_t index, std::string_view op)
{
    const Node *source = index < node.inputs.size() ? graph.producer(node.inputs[index]) : nullptr;
    return source && source->op == op ? source : nullptr;
}

/// The reduction must be of the very value that it is set against, as in x - max(x).
bool isAgainstOwn(const Graph &graph, const Node &node, std::string_view op, std::string_view reduction)
{
    const Node *reduced = inputNode(graph, node, 1, reduction);
    return node.op == op && reduced && reduced->inputs.front() == node.inputs.front();
}

/// What goes into a softmax or sigmoid, also one written out by hand. Null if the node ends neither.
const std::string *squashedValue(const Graph &graph, const Node &node)
{
    if (node.is({"Softmax", "LogSoftmax", "Sigmoid"}) || isAgainstOwn(graph, node, "Sub", "ReduceLogSumExp"))
        return &node.inputs.front();
    const Node *exponential = inputNode(graph, node, 0, "Exp");
    if (!exponential || !isAgainstOwn(graph, node, "Div", "ReduceSum"))
        return nullptr;
    const Node *shift = inputNode(graph, *exponential, 0, "Sub");
    return &(shift && isAgainstOwn(graph, *shift, "Sub", "ReduceMax") ? shift : exponential)->inputs.front();
}

/// Steps that may stand between probabilities and the output, as in log(p + 1e-9).
bool keepsScores(const Graph &graph, const Node &node)
{
    if (node.is({"Add", "Mul"}))
        return graph.hasConstant(node);
    return node.is({"Identity", "Cast", "CastLike", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Log",
                    "Exp", "Clip", "QuantizeLinear", "DequantizeLinear"});
}

const std::string &mainInput(const Graph &graph, const Node &node)
{
    return graph.carriesImages(node.inputs.front()) ? node.inputs.front() : node.inputs.back();
}

std::string logitsBehind(const Graph &graph, const std::string &output)
{
    std::string logits = output;
    for (const Node *node = graph.producer(output); node;) {
        // A sigmoid that feeds a softmax is the last layer's activation.
        if (node->op == "Sigmoid" && logits != output)
            break;
        const std::string *source = squashedValue(graph, *node);
        if (source)
            logits = *source;
        else if (!keepsScores(graph, *node))
            break;
        node = graph.producer(source ? *source : mainInput(graph, *node));
    }
    return logits;
}

std::string withoutAliases(const Graph &graph, std::string value)
{
    for (const Node *node = graph.producer(value); node && node->is({"Identity", "Cast"});
         node = graph.producer(value))
        value = node->inputs.front();
    return value;
}

/// The dense or convolution layer whose result the value is, if any.
const Node *weightedSource(const Graph &graph, const std::string &value)
{
    const Node *node = graph.producer(value);
    while (node && keepsScores(graph, *node))
        node = graph.producer(mainInput(graph, *node));
    return node && isWeighted(graph, *node) ? node : nullptr;
}

struct Candidate
{
    std::string output;
    std::string logits;
};

/// The outputs that are batch by classes, less features, which feed another's dense layer.
std::vector<Candidate> findCandidates(const Graph &graph, const Survey &survey, int leastWidth)
{
    std::vector<Candidate> candidates;
    for (const Port &port : graph.outputs()) {
        const auto extent = survey.find(port.name);
        if (!port.isFloating() || extent == survey.end() ||
            classCountOf(extent->second.ofOneImage()) < leastWidth)
            continue;
        const std::string logits = withoutAliases(graph, logitsBehind(graph, port.name));
        if (!std::ranges::contains(candidates, logits, &Candidate::logits))
            candidates.push_back({port.name, logits});
    }
    std::vector<std::string> inputs;
    for (const Candidate &candidate : candidates) {
        if (const Node *node = weightedSource(graph, candidate.logits))
            inputs.insert(inputs.end(), node->inputs.begin(), node->inputs.end());
    }
    const auto upstream = graph.sourcesOf(inputs);
    const auto named = std::ranges::find(candidates, logitsLayer, &Candidate::output);
    if (named != candidates.end())
        return {*named};
    std::erase_if(candidates,
                  [&](const Candidate &candidate) { return upstream.contains(candidate.logits); });
    return candidates;
}

std::string chooseOutput(const OnnxFile &file, const Survey &survey)
{
    std::vector<Candidate> candidates = findCandidates(file.graph(), survey, 2);
    if (candidates.empty())
        candidates = findCandidates(file.graph(), survey, 1);
    if (candidates.empty())
        throw notAClassifier(file.path(), {});
    if (candidates.size() == 1)
        return candidates.front().output;
    std::vector<std::string> names;
    names.reserve(candidates.size());
    for (const Candidate &candidate : candidates)
        names.push_back(candidate.output);
    throw Error(Error::Kind::Model, file.path(),
                fmt::format("Several outputs could hold the class scores: {}.", join(names, ", ")),
                "Choose one with --output NAME.");
}

} // namespace

ClassScores findClassScores(const OnnxFile &file, const std::string &wanted,
                            const std::function<const Survey &()> &survey)
{
    const std::vector<Port> &outputs = file.graph().outputs();
    std::vector<std::string> names;
    names.reserve(outputs.size());
    for (const Port &port : outputs)
        names.push_back(port.name);

    ClassScores scores;
    std::string output = wanted.empty() ? names.front() : wanted;
    if (wanted.empty() && names.size() > 1) {
        output = chooseOutput(file, survey());
        scores.findings.push_back({Finding::Severity::Note, "several-outputs",
                                   fmt::format("Of the outputs {}, \"{}\" is taken for the class scores.",
                                               join(names, ", "), output)});
    }
    const auto port = std::ranges::find(outputs, output, &Port::name);
    if (port == outputs.end())
        throw Error(Error::Kind::Usage, file.path(),
                    fmt::format("The model has no output called \"{}\".", output),
                    fmt::format("Choose one of: {}.", join(names, ", ")));
    if (!port->isFloating())
        throw Error(Error::Kind::Model, file.path(),
                    fmt::format("The output \"{}\" holds no floating-point scores.", output),
                    "Choose or export the output that has one score for each class.");
    scores.output = output;
    scores.logits = logitsBehind(file.graph(), output);
    if (scores.logits != output)
        scores.findings.push_back(
            {Finding::Severity::Note, "logits-behind-softmax",
             "The model ends in a softmax or sigmoid. The logits that feed it are used."});
    return scores;
}

int classCountOf(const Shape &shape)
{
    if (shape.empty())
        return 1;
    const auto longSides = std::ranges::count_if(shape, [](std::int64_t side) { return side != 1; });
    if (longSides > 1 || std::ranges::min(shape) < 1 || std::ranges::max(shape) > limits::classes)
        return 0;
    return int(std::ranges::max(shape));
}

Error notAClassifier(const std::filesystem::path &file, const Shape &shape)
{
    return {Error::Kind::Model, file,
            fmt::format("The model's output{} is not a table of batch by classes, with at most {} classes.",
                        shape.empty() ? "" : " (" + describe(shape) + ")", grouped(limits::classes)),
            "Export an image classifier with its class scores as an output."};
}

} // namespace latentlens::onnx
