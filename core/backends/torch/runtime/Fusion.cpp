#include "core/backends/torch/runtime/Fusion.h"

#include "core/backends/torch/runtime/Executable.h"
#include "core/model/Elu.h"

#include <ATen/core/Tensor.h>
#include <ATen/core/ivalue.h>
#include <ATen/core/jit_type.h>
#include <ATen/ops/empty_like.h>

#include <algorithm>
#include <optional>

namespace latentlens::libtorch {
namespace {

/// A plain two-dimensional convolution with constant weights.
struct ConvolutionCall
{
    Slot input = 0;
    at::Tensor weight;
    at::Tensor bias;
    Shape stride;
    Shape padding;
    Shape dilation;
    std::int64_t groups = 1;
};

/// What oneDNN applies to a convolution's output.
struct Activation
{
    c10::IValue name;
    c10::List<std::optional<at::Scalar>> parameters;
};

Operation withOwnElu(Operation general, bool inPlace)
{
    return [general = std::move(general), inPlace](Stack &stack) {
        const at::Tensor input = stack[0].toTensor();
        const auto setting = [&](int position) { return stack[position].toScalar().toFloat(); };
        if (input.scalar_type() != at::kFloat || input.is_mkldnn() || !input.is_non_overlapping_and_dense() ||
            setting(2) != 1 || setting(3) != 1)
            return general(stack);
        const at::Tensor output = inPlace ? input : at::empty_like(input);
        applyElu(input.data_ptr<float>(), output.data_ptr<float>(), std::size_t(input.numel()), setting(1));
        stack = {output};
    };
}

class Rewriter
{
public:
    explicit Rewriter(Program program)
        : m_program(std::move(program))
        , m_consumers(m_program.consumers())
        , m_written(m_program.writtenStorage())
    {
    }

    Program foldNormalisation()
    {
        for (Step &step : m_program.steps) {
            Step *norm = step.isConvolution() ? soleReader(step) : nullptr;
            auto convolution = norm && norm->is({"batch_norm"}) ? convolutionOf(step) : std::nullopt;
            if (!convolution || !hasConstantSettings(*norm) || constant(*norm, 5).toBool())
                continue;
            const auto parameter = [&](int position, double otherwise) {
                return constant(*norm, position).isNone()
                           ? convolution->bias.new_full(convolution->bias.sizes(), otherwise, at::kDouble)
                           : constant(*norm, position).toTensor().to(at::kDouble);
            };
            const at::Tensor scale =
                parameter(1, 1).div(parameter(4, 1).add(constant(*norm, 7).toDouble()).sqrt());
            convolution->weight = convolution->weight.mul(scale.to(at::kFloat).view({-1, 1, 1, 1}));
            convolution->bias =
                convolution->bias.sub(parameter(3, 0)).mul(scale).add(parameter(2, 0)).to(at::kFloat);
            step = plainStep(*convolution, norm->outputs[0]);
            *norm = {};
        }
        return finish();
    }

    Program packConvolutions(int batchSize)
    {
        padNarrowChannels();
        for (Step &step : m_program.steps) {
            // A tensor with its channels last cannot always be viewed.
            if (step.is({"view"}) && !(isConstant(step.inputs[1]) && constant(step, 1).isInt()))
                step.operation = findOperation("aten::reshape");
            if (step.is({"elu"}) && step.inputs.size() == 4)
                step.operation = withOwnElu(step.operation, !step.writes.empty());
            if (const auto convolution = convolutionOf(step))
                pack(step, *convolution, batchSize);
        }
        return finish();
    }

private:
    Program finish()
    {
        m_program.prune();
        return std::move(m_program);
    }

    bool isConstant(Slot slot) const
    {
        const Value &value = m_program.values[slot];
        return value.constant && (value.storage >= std::ssize(m_written) || !m_written[value.storage]);
    }

    const c10::IValue &constant(const Step &step, int position) const
    {
        return *m_program.values[step.inputs[position]].constant;
    }

    bool hasConstantSettings(const Step &step) const
    {
        return std::all_of(step.inputs.begin() + 1, step.inputs.end(), [&](Slot s) { return isConstant(s); });
    }

    Step *soleReader(const Step &step)
    {
        const std::vector<int> &readers = m_consumers[step.outputs[0]];
        return readers.size() == 1 ? &m_program.steps[readers[0]] : nullptr;
    }

    std::optional<ConvolutionCall> convolutionOf(const Step &step) const
    {
        const bool isGeneral = step.is({"_convolution", "convolution"});
        if (!(isGeneral || step.is({"conv2d"})) || step.inputs.size() < 7 || !hasConstantSettings(step) ||
            !constant(step, 4).isIntList() || (isGeneral && constant(step, 6).toBool()))
            return {};
        const at::Tensor &weight = constant(step, 1).toTensor();
        if (weight.dim() != 4 || weight.is_mkldnn() || m_program.values[step.inputs[0]].shape.size() != 4)
            return {};
        const auto pair = [&](int position) {
            const Shape sides = constant(step, position).toIntVector();
            return Shape{sides.front(), sides.back()};
        };
        const c10::IValue &bias = constant(step, 2);
        return ConvolutionCall{step.inputs[0],
                               weight,
                               bias.isNone() ? weight.new_zeros({weight.size(0)}) : bias.toTensor(),
                               pair(3),
                               pair(4),
                               pair(5),
                               constant(step, isGeneral ? 8 : 6).toInt()};
    }

    Step makeStep(const char *kind, Operation operation, std::vector<Slot> inputs, const Stack &settings,
                  Slot output)
    {
        for (const c10::IValue &setting : settings)
            inputs.push_back(addConstant(m_program, setting));
        return {kind, std::move(operation), std::move(inputs), {output}};
    }

    Step plainStep(const ConvolutionCall &c, Slot output)
    {
        return makeStep("conv2d", findOperation("aten::conv2d"), {c.input},
                        {c.weight, c.bias, c.stride, c.padding, c.dilation, c.groups}, output);
    }

    /// With channels last, fewer channels than a vector register holds fall back to scalar code. Between two
    /// convolutions, further channels with no weight change nothing.
    void padNarrowChannels()
    {
        constexpr std::int64_t lanes = 8;
        const auto padded = [](const at::Tensor &tensor, int axis) {
            Shape shape = tensor.sizes().vec();
            shape[axis] = lanes;
            at::Tensor result = tensor.new_zeros(shape);
            result.narrow(axis, 0, tensor.size(axis)).copy_(tensor);
            return result;
        };
        for (Step &step : m_program.steps) {
            auto first = convolutionOf(step);
            if (!first || first->groups != 1 || first->weight.size(0) >= lanes)
                continue;
            Step *next = soleReader(step);
            while (next && next->is({"relu", "leaky_relu", "tanh", "avg_pool2d", "max_pool2d"}))
                next = soleReader(*next);
            auto second = next ? convolutionOf(*next) : std::nullopt;
            if (!second || second->groups != 1)
                continue;
            first->weight = padded(first->weight, 0);
            first->bias = padded(first->bias, 0);
            second->weight = padded(second->weight, 1);
            m_program.values[second->input].shape[1] = lanes;
            step = plainStep(*first, step.outputs[0]);
            *next = plainStep(*second, next->outputs[0]);
        }
    }

    std::optional<Activation> activationOf(const Step &step) const
    {
        if (!step.is({"relu", "leaky_relu", "hardtanh", "silu"}) || !hasConstantSettings(step))
            return {};
        Activation activation;
        activation.name = step.is({"silu"}) ? "swish" : step.kind;
        for (int position = 1; position < std::ssize(step.inputs); ++position)
            activation.parameters.push_back(constant(step, position).toScalar());
        return activation;
    }

    /// The other term, if the convolution can be put off until this step and do its sum.
    std::optional<Slot> residualOf(const Step &convolution, const Step &sum) const
    {
        if (!sum.is({"add"}) || sum.inputs.size() != 3 || !isConstant(sum.inputs[2]) ||
            !constant(sum, 2).isScalar() || constant(sum, 2).toScalar().toDouble() != 1)
            return {};
        const Slot own = convolution.outputs[0];
        const Slot other = sum.inputs[sum.inputs[0] == own ? 1 : 0];
        const Slot input = m_program.values[convolution.inputs[0]].storage;
        const bool inputSurvives = std::none_of(&convolution, &sum, [&](const Step &between) {
            return std::ranges::any_of(between.writes,
                                       [&](Slot s) { return m_program.values[s].storage == input; });
        });
        const Value &term = m_program.values[other];
        if (!inputSurvives || !term.fromPixels || !term.isRealTensor ||
            term.shape != m_program.values[own].shape || (!sum.writes.empty() && sum.writes[0] != own))
            return {};
        // oneDNN fails to add to an output of a single pixel.
        if (term.shape[2] * term.shape[3] == 1)
            return {};
        return other;
    }

    void pack(Step &step, const ConvolutionCall &c, int batchSize)
    {
        Shape inputShape = m_program.values[c.input].shape;
        inputShape[0] = batchSize;
        Stack settings{c.weight.contiguous(), c.padding, c.stride, c.dilation, c.groups, inputShape};
        findOperation("mkldnn::_reorder_convolution_weight")(settings);
        settings.insert(settings.end(), {c.bias, c.padding, c.stride, c.dilation, c.groups});

        std::vector<Slot> inputs{c.input};
        Step *place = &step;
        Step *next = soleReader(step);
        if (const auto residual = next ? residualOf(step, *next) : std::nullopt) {
            inputs.push_back(*residual);
            settings.insert(settings.end(), {"add", c10::IValue()});
            step = {};
            place = next;
            next = soleReader(*next);
        }
        Slot output = place->outputs[0];
        auto activation =
            next && (inputs.size() == 1 || next->is({"relu"})) ? activationOf(*next) : std::nullopt;
        if (activation) {
            output = next->outputs[0];
            *next = {};
        } else {
            // The two forms of the operator spell "no activation" differently.
            activation = Activation();
            activation->name = inputs.size() == 1 ? "none" : c10::IValue();
        }
        settings.insert(settings.end(), {activation->name, activation->parameters, c10::IValue()});
        const Operation operation =
            findOperation("mkldnn::_convolution_pointwise", inputs.size() == 1 ? "" : "binary");
        *place = makeStep("packed_conv2d", operation, inputs, settings, output);
    }

    Program m_program;
    std::vector<std::vector<int>> m_consumers;
    std::vector<bool> m_written;
};

} // namespace

Program withFoldedNormalisation(Program program)
{
    return Rewriter(std::move(program)).foldNormalisation();
}

Program withPackedConvolutions(Program program, int batchSize)
{
    return Rewriter(std::move(program)).packConvolutions(batchSize);
}

} // namespace latentlens::libtorch
