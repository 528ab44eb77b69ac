#include "core/backends/onnx/ScoreSteps.h"

namespace latentlens::onnx {
namespace {

struct KnownOperator
{
    StepRole role;
    bool isVariant = false;
};

KnownOperator knownOperator(std::string_view op)
{
    using enum StepRole;
    static const std::unordered_map<std::string_view, KnownOperator> known{
        {"Softmax", {Softmax}},
        {"LogSoftmax", {Softmax}},
        {"QLinearSoftmax", {Softmax, true}},
        {"Sigmoid", {Sigmoid}},
        {"HardSigmoid", {Sigmoid, true}},
        {"QLinearSigmoid", {Sigmoid, true}},
        {"Exp", {Exp}},
        {"Log", {Log}},
        {"Clip", {Clip}},
        {"ReduceLogSumExp", {LogSumExp}},
        {"ReduceSum", {Sum}},
        {"ReduceMax", {Max}},
        {"Add", {Add}},
        {"Sub", {Subtract}},
        {"Mul", {Multiply}},
        {"Div", {Divide}},
        {"Neg", {Negate}},
        {"Reciprocal", {Reciprocal}},
        {"Identity", {Converts}},
        {"Cast", {Converts}},
        {"CastLike", {Converts}},
        {"QuantizeLinear", {Converts}},
        {"DequantizeLinear", {Converts}},
        {"Dropout", {Converts, true}},
        {"Reshape", {Reshapes}},
        {"Flatten", {Reshapes}},
        {"Squeeze", {Reshapes}},
        {"Unsqueeze", {Reshapes}},
        {"Expand", {Reshapes, true}},
        {"Transpose", {Selects}},
        {"Slice", {Selects}},
        {"Split", {Selects}},
        {"Gather", {Selects}},
        {"GatherElements", {Selects}},
        {"GatherND", {Selects}},
        {"Compress", {Selects}},
    };
    const auto found = known.find(op);
    return found == known.end() ? KnownOperator{Other} : found->second;
}

} // namespace

ScoreStep<std::string> scoreStepOf(const Graph &graph, const std::string &value)
{
    const Node *node = graph.producer(value);
    if (!node)
        return {StepRole::Input};
    const auto [role, isVariant] = knownOperator(node->op);
    ScoreStep<std::string> step{.role = role,
                                .startsWithConstant = !graph.carriesImages(node->inputs.front()),
                                .isVariant = isVariant};
    for (const std::string &input : node->dataInputs()) {
        if (graph.carriesImages(input))
            step.operands.push_back(input);
        else if (graph.holdsWeights(input))
            step.hasWeights = true;
    }
    // Scores that index a table are not scores any more.
    if (step.startsWithConstant && role == StepRole::Selects)
        step.role = StepRole::Other;
    step.isVariant = step.isVariant || (node->is({"Sub", "Div"}) && step.operands.size() == 1);
    return step;
}

} // namespace latentlens::onnx
