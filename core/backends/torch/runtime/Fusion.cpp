#include "core/backends/torch/runtime/Fusion.h"

#include "core/backends/torch/runtime/Executable.h"

#include <ATen/core/Tensor.h>
#include <ATen/core/ivalue.h>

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
        m_program.prune();
        return std::move(m_program);
    }

    Program putChannelsLast()
    {
        for (Step &step : m_program.steps) {
            // Such a tensor cannot always be viewed.
            if (step.is({"view"}) && !(isConstant(step.inputs[1]) && constant(step, 1).isInt()))
                step.operation = findOperation("aten::reshape");
            if (auto convolution = convolutionOf(step)) {
                convolution->weight = convolution->weight.clone(at::MemoryFormat::ChannelsLast);
                step = plainStep(*convolution, step.outputs[0]);
            }
        }
        m_program.prune();
        return std::move(m_program);
    }

private:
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

    Step plainStep(const ConvolutionCall &c, Slot output)
    {
        std::vector inputs{c.input};
        for (const c10::IValue &setting : Stack{c.weight, c.bias, c.stride, c.padding, c.dilation, c.groups})
            inputs.push_back(addConstant(m_program, setting));
        return {"conv2d", findOperation("aten::conv2d"), std::move(inputs), {output}};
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

Program withChannelsLast(Program program)
{
    return Rewriter(std::move(program)).putChannelsLast();
}

} // namespace latentlens::libtorch
