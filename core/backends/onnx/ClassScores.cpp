#include "core/backends/onnx/ClassScores.h"

#include "core/backends/onnx/Neurons.h"
#include "core/backends/onnx/ScoreSteps.h"
#include "core/base/Limits.h"
#include "core/base/Text.h"

#include <fmt/format.h>

namespace latentlens::onnx {
namespace {

FoundLogits<std::string> logitsBehind(const Graph &graph, const std::string &output,
                                      const std::function<const ValueShapes &()> &valueShapes)
{
    const auto widthOf = [&](const std::string &value) {
        const auto extent = valueShapes().find(value);
        return extent == valueShapes().end() ? 0 : classCountOf(extent->second.ofOneImage());
    };
    // One logit of a softmax says nothing without the others.
    const auto fits = [&](const std::string &logits, bool isSelected) {
        return !isSelected || (widthOf(logits) > 1 && widthOf(output) > 1);
    };
    return LogitFinder<std::string>([&](const std::string &value) { return scoreStepOf(graph, value); })
        .find(output, fits);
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
    while (node && !isWeighted(graph, *node)) {
        const ScoreStep<std::string> step = scoreStepOf(graph, node->outputs.front());
        if (step.role == StepRole::Other || step.role == StepRole::Selects || step.operands.size() != 1)
            return nullptr;
        node = graph.producer(step.operands.front());
    }
    return node;
}

struct Candidate
{
    std::string output;
    std::string logits;
};

/// The outputs that are batch by classes, less features, which feed another's dense layer.
std::vector<Candidate> findCandidates(const Graph &graph, const ValueShapes &valueShapes, int leastWidth)
{
    std::vector<Candidate> candidates;
    for (const Port &port : graph.outputs()) {
        const auto extent = valueShapes.find(port.name);
        if (!port.isFloating() || extent == valueShapes.end() ||
            classCountOf(extent->second.ofOneImage()) < leastWidth)
            continue;
        const auto found =
            logitsBehind(graph, port.name, [&]() -> const ValueShapes & { return valueShapes; });
        const std::string logits = withoutAliases(graph, found.selection.empty() ? found.value : port.name);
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

std::string chooseOutput(const OnnxFile &file, const ValueShapes &valueShapes)
{
    std::vector<Candidate> candidates = findCandidates(file.graph(), valueShapes, 2);
    if (candidates.empty())
        candidates = findCandidates(file.graph(), valueShapes, 1);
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
                            const std::function<const ValueShapes &()> &valueShapes)
{
    const std::vector<Port> &outputs = file.graph().outputs();
    std::vector<std::string> names;
    names.reserve(outputs.size());
    for (const Port &port : outputs)
        names.push_back(port.name);

    ClassScores scores;
    std::string output = wanted.empty() ? names.front() : wanted;
    if (wanted.empty() && names.size() > 1) {
        output = chooseOutput(file, valueShapes());
        scores.info.findings.push_back(
            {Finding::Severity::Note, "several-outputs",
             fmt::format("Of the outputs {}, \"{}\" is taken for the class scores.", join(names, ", "),
                         output)});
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
    FoundLogits<std::string> found = logitsBehind(file.graph(), output, valueShapes);
    found.isVariant = found.isVariant || found.isRoundabout;
    scores.logits = {.value = found.value, .replayed = found.selection};
    if (found.firstUse && file.graph().producer(*found.firstUse)->isQuantised())
        scores.logits.replayed.insert(scores.logits.replayed.begin(), *found.firstUse);
    scores.info.hasLogits = found.hasLogits;
    scores.info.variant = found.variant();
    if (found.firstUse)
        scores.info.findings.push_back(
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
