#include "core/backends/torch/graph/ScoreSteps.h"

#include <algorithm>
#include <map>

namespace latentlens::libtorch {
namespace {

struct KnownKind
{
    StepRole role;
    bool isVariant = false;
};

KnownKind knownKind(const Step &step)
{
    using enum StepRole;
    static const std::map<std::string_view, KnownKind> known{
        {"softmax", {Softmax}},
        {"_softmax", {Softmax}},
        {"log_softmax", {Softmax}},
        {"_log_softmax", {Softmax}},
        {"special_softmax", {Softmax, true}},
        {"special_log_softmax", {Softmax, true}},
        {"sigmoid", {Sigmoid}},
        {"log_sigmoid", {Sigmoid}},
        {"hardsigmoid", {Sigmoid, true}},
        {"special_expit", {Sigmoid, true}},
        {"exp", {Exp}},
        {"log", {Log}},
        {"log2", {Log, true}},
        {"log10", {Log, true}},
        {"clamp", {Clip}},
        {"clamp_min", {Clip}},
        {"clip", {Clip}},
        {"clamp_max", {Clip, true}},
        {"logsumexp", {LogSumExp}},
        {"sum", {Sum}},
        {"max", {Max}},
        {"amax", {Max}},
        {"add", {Add}},
        {"sub", {Subtract}},
        {"mul", {Multiply}},
        {"div", {Divide}},
        {"neg", {Negate}},
        {"reciprocal", {Reciprocal}},
        {"to", {Converts}},
        {"type_as", {Converts}},
        {"dequantize", {Converts}},
        {"quantize_per_tensor", {Converts, true}},
        {"to_dense", {Converts, true}},
        {"expand", {Reshapes, true}},
        {"expand_as", {Reshapes, true}},
    };
    if (const auto found = known.find(step.kind); found != known.end())
        return found->second;
    if (step.is({"slice", "select", "narrow", "index", "index_select", "gather", "flip", "roll", "split",
                 "split_with_sizes", "tensor_split", "chunk", "ConstantChunk", "unbind", "ListUnpack",
                 "__getitem__"}))
        return {Selects};
    return {step.isRearrangement() ? Reshapes : Other};
}

} // namespace

ScoreStep<Slot> scoreStepOf(const Program &program, const std::vector<int> &producers, Slot slot)
{
    if (producers[slot] < 0)
        return {StepRole::Input};
    const Step &step = program.steps[producers[slot]];
    if (step.isMeasurement() || step.inputs.empty())
        return {};
    const auto [role, isVariant] = knownKind(step);
    // A quantised layer keeps its weights in an object.
    ScoreStep<Slot> found{.role = role,
                          .startsWithConstant = !program.values[step.inputs[0]].fromPixels,
                          .hasWeights = step.isConvolution() || step.kind.starts_with("linear"),
                          .isVariant = isVariant};
    // These take only a type or a size from their second input.
    const std::size_t count = step.kind.ends_with("_as") || step.is({"to"}) ? 1 : step.inputs.size();
    for (std::size_t index = 0; index < count; ++index) {
        const Value &input = program.values[step.inputs[index]];
        if (input.fromPixels)
            found.operands.push_back(step.inputs[index]);
        else if (input.isRealTensor && std::ranges::any_of(input.shape, [](auto side) { return side > 1; }))
            found.hasWeights = true;
    }
    // Scores that index a table are not scores any more.
    if (found.startsWithConstant && role == StepRole::Selects)
        found.role = StepRole::Other;
    found.isVariant = found.isVariant || found.startsWithConstant ||
                      (step.is({"sub", "div"}) && found.operands.size() == 1);
    return found;
}

} // namespace latentlens::libtorch
