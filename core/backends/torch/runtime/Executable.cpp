#include "core/backends/torch/runtime/Executable.h"

#include "core/backends/torch/text/Wording.h"

#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>

#include <algorithm>
#include <map>

namespace latentlens::libtorch {
namespace {

at::Tensor extremeOfEachImage(const at::Tensor &tensor, Reading reading)
{
    Shape axes;
    for (std::int64_t axis = 1; axis < tensor.dim(); ++axis)
        axes.push_back(axis);
    if (axes.empty())
        return tensor;
    return reading == Reading::Lowest ? tensor.amin(axes) : tensor.amax(axes);
}

at::Tensor meanOver(const at::Tensor &tensor, const Shape &axes)
{
    // With a few channels last, only a mean of whole rows fills the processor's vectors.
    if (axes == Shape{2, 3} && tensor.dim() == 4 && tensor.is_contiguous(at::MemoryFormat::ChannelsLast))
        return tensor.permute({0, 2, 3, 1}).mean(1).mean(1);
    return tensor.mean(at::IntArrayRef(axes));
}

/// Always a copy, since a later step may overwrite the layer in place.
Step readingStep(const Layer &layer, Slot result)
{
    const Operation read = [axes = layer.averagedAxes, reading = layer.reading](Stack &stack) {
        at::Tensor tensor = stack[0].toTensor();
        if (tensor.is_quantized())
            tensor = tensor.dequantize();
        if (tensor.is_mkldnn())
            tensor = tensor.to_dense();
        if (reading == Reading::Mean && !axes.empty()) {
            stack[0] = meanOver(tensor, axes).contiguous();
            return;
        }
        // Some transformers put the tokens before the batch.
        if (!axes.empty() && axes[0] == 0)
            tensor = tensor.transpose(0, 1);
        if (reading == Reading::Lowest || reading == Reading::Highest)
            tensor = extremeOfEachImage(tensor, reading);
        stack[0] = tensor.clone(at::MemoryFormat::Contiguous).view({tensor.size(0), -1});
    };
    return {"read", read, {layer.tap.slot}, {result}};
}

/// Appends the steps that the tap repeats, and returns where their result is. Its value is copied first.
Tap replay(const Tap &tap, const Recording &recording, Program &program,
           std::multimap<int, Step, std::greater<>> &inserted)
{
    const Operation copy = [](Stack &stack) {
        const at::Tensor &tensor = stack[0].toTensor();
        stack[0] = tensor.is_quantized() ? tensor.dequantize()
                   : tensor.is_mkldnn()  ? tensor.to_dense()
                                         : tensor.clone();
    };
    Slot latest = program.addValue(program.values[tap.slot]);
    inserted.emplace(tap.position, Step{"clone", copy, {tap.slot}, {latest}});
    const std::vector<int> producers = recording.program.producers();
    for (const Slot made : tap.replayed) {
        Step step = recording.program.steps[producers[made]];
        step.inputs[0] = latest;
        for (Slot &output : step.outputs) {
            const bool isWanted = output == made;
            output = program.addValue(program.values[output]);
            latest = isWanted ? output : latest;
        }
        program.steps.push_back(std::move(step));
    }
    return {tap.name, latest, int(program.steps.size())};
}

void foldConstants(Program &program)
{
    const std::vector<bool> written = program.writtenStorage();
    const auto isWritten = [&](Slot slot) { return bool(written[program.values[slot].storage]); };
    const auto isFixed = [&](Slot slot) { return program.values[slot].constant && !isWritten(slot); };
    std::vector<Step> kept;
    for (Step &step : program.steps) {
        if (step.isRandom() || !std::ranges::all_of(step.inputs, isFixed) ||
            std::ranges::any_of(step.outputs, isWritten)) {
            kept.push_back(std::move(step));
            continue;
        }
        Stack stack;
        for (const Slot slot : step.inputs)
            stack.push_back(*program.values[slot].constant);
        step.operation(stack);
        for (std::size_t index = 0; index < stack.size(); ++index)
            program.values[step.outputs[index]].constant =
                std::make_shared<c10::IValue>(std::move(stack[index]));
    }
    program.steps = std::move(kept);
}

c10::IValue onDevice(const c10::IValue &value, const c10::Device &device)
{
    if (value.isDevice())
        return device;
    // Single numbers mix with tensors on any device, and sizes computed from them must not wait for the GPU.
    if (value.isTensor() && value.toTensor().defined() && value.toTensor().dim() > 0)
        return value.toTensor().to(device);
    if (!value.isList())
        return value;
    c10::impl::GenericList list = value.toList().copy();
    for (std::size_t index = 0; index < list.size(); ++index)
        list.set(index, onDevice(list.get(index), device));
    return list;
}

} // namespace

Operation findOperation(const char *name, const char *overload)
{
    const auto handle = c10::Dispatcher::singleton().findSchema({name, overload});
    if (!handle)
        return {};
    return [handle](Stack &stack) { handle->callBoxed(&stack); };
}

Slot addConstant(Program &program, c10::IValue value)
{
    return program.addValue({.constant = std::make_shared<c10::IValue>(std::move(value))});
}

Program programFor(const Recording &recording, const std::vector<Layer> &layers)
{
    Program program = recording.program;
    std::multimap<int, Step, std::greater<>> readings;
    for (Layer layer : layers) {
        if (!layer.tap.replayed.empty())
            layer.tap = replay(layer.tap, recording, program, readings);
        const Slot result = program.addValue({.shape = {recording.batch, layer.info.dimensions}});
        program.results.push_back(result);
        readings.emplace(layer.tap.position, readingStep(layer, result));
    }
    for (auto &[position, step] : readings)
        program.steps.insert(program.steps.begin() + position, std::move(step));
    program.prune();
    foldConstants(program);
    program.prune();
    return program;
}

Program movedTo(Program program, const c10::Device &device)
{
    for (Value &value : program.values) {
        if (value.constant)
            value.constant = std::make_shared<c10::IValue>(onDevice(*value.constant, device));
    }
    // A traced factory may have left its device to the default.
    for (Step &step : program.steps) {
        if (step.is({"zeros", "ones", "full", "empty", "arange", "linspace", "eye", "tensor", "as_tensor"})) {
            step.operation = [make = step.operation, device](Stack &stack) {
                make(stack);
                stack[0] = onDevice(stack[0], device);
            };
        }
    }
    return program;
}

Executable::Executable(Program program)
    : m_program(std::move(program))
    , m_spent(m_program.steps.size())
    , m_writesToInput(m_program.writtenStorage()[m_program.values[m_program.input].storage])
{
    std::vector<bool> readLater(m_program.values.size());
    for (const Slot slot : m_program.results)
        readLater[slot] = true;
    for (std::size_t index = m_program.steps.size(); index-- > 0;) {
        for (const auto *slots : {&m_program.steps[index].outputs, &m_program.steps[index].inputs}) {
            for (const Slot slot : *slots) {
                if (!readLater[slot] && !m_program.values[slot].constant)
                    m_spent[index].push_back(slot);
                readLater[slot] = true;
            }
        }
    }
}

std::vector<at::Tensor> Executable::run(const at::Tensor &images) const
{
    Stack variables(m_program.values.size());
    variables[m_program.input] = m_writesToInput ? images.clone() : images;
    const auto valueOf = [&](Slot slot) -> const c10::IValue & {
        return m_program.values[slot].constant ? *m_program.values[slot].constant : variables[slot];
    };

    Stack stack;
    for (std::size_t index = 0; index < m_program.steps.size(); ++index) {
        const Step &step = m_program.steps[index];
        for (const Slot slot : step.inputs)
            stack.push_back(valueOf(slot));
        step.operation(stack);
        for (std::size_t output = 0; output < step.outputs.size(); ++output)
            variables[step.outputs[output]] = std::move(stack.at(output));
        stack.clear();
        for (const Slot slot : m_spent[index])
            variables[slot] = c10::IValue();
    }

    std::vector<at::Tensor> results;
    for (const Slot slot : m_program.results) {
        const at::Tensor &result = results.emplace_back(valueOf(slot).toTensor());
        const Shape wanted{images.size(0), m_program.values[slot].shape[1]};
        if (result.sizes() != at::IntArrayRef(wanted)) {
            throw std::runtime_error("it gives " + shapeText(result.sizes().vec()) + " values instead of " +
                                     shapeText(wanted));
        }
    }
    return results;
}

} // namespace latentlens::libtorch
