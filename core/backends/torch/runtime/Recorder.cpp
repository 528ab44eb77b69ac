#include "core/backends/torch/runtime/Recorder.h"

#include "core/backends/torch/runtime/Executable.h"

#include <algorithm>

namespace latentlens::libtorch {
namespace {

bool isTensor(const c10::IValue &value)
{
    return value.isTensor() && value.toTensor().defined();
}

/// The addresses of all that could be changed through this value.
void collectMemory(const c10::IValue &value, std::vector<const void *> &found)
{
    if (isTensor(value)) {
        const at::Tensor &tensor = value.toTensor();
        found.push_back(tensor.has_storage()
                            ? static_cast<const void *>(tensor.storage().unsafeGetStorageImpl())
                            : tensor.unsafeGetTensorImpl());
    } else if (value.isTuple()) {
        for (const c10::IValue &element : value.toTupleRef().elements())
            collectMemory(element, found);
    } else if (value.isList()) {
        found.push_back(value.internalToPointer());
        for (const c10::IValue &element : value.toListRef())
            collectMemory(element, found);
    } else if (value.isGenericDict()) {
        found.push_back(value.internalToPointer());
        for (const auto &entry : value.toGenericDict())
            collectMemory(entry.value(), found);
    }
}

bool shareMemory(const c10::IValue &one, const c10::IValue &other)
{
    std::vector<const void *> first;
    std::vector<const void *> second;
    collectMemory(one, first);
    collectMemory(other, second);
    return std::ranges::find_first_of(first, second) != first.end();
}

/// Where the channels of a tensor end up in one that is made from it.
std::optional<int> followChannels(const at::Tensor &from, int axis, const at::Tensor &to)
{
    const int last = int(to.dim()) - 1;
    // Tokens keep their features last, even where a network transposes them to mix the tokens.
    if (axis == 2 && from.dim() == 3 && to.dim() == 3)
        return last;
    if (from.has_storage() && to.has_storage() && to.is_alias_of(from) && from.size(axis) > 1) {
        for (int candidate = 0; candidate <= last; ++candidate) {
            if (to.size(candidate) == from.size(axis) && to.stride(candidate) == from.stride(axis))
                return candidate;
        }
    }
    if (axis == from.dim() - 1 && (axis > 1 || to.size(last) == from.size(axis)))
        return last;
    return axis == 1 && (to.dim() == from.dim() || to.size(1) == from.size(1)) ? std::optional(1)
                                                                               : std::nullopt;
}

/// Networks such as ConvNeXt and Swin keep their channels last, and must not be averaged over them.
int channelAxisOf(const at::Tensor &output, const Step &step, const std::vector<Traced> &arguments,
                  const Program &program)
{
    const int last = int(output.dim()) - 1;
    if (last < 2 || step.isConvolution() || step.is({"batch_norm", "group_norm"}))
        return 1;
    if (step.is({"linear", "matmul", "bmm", "scaled_dot_product_attention"}) ||
        (last == 2 && step.is({"layer_norm"})))
        return last;
    for (const Traced &argument : arguments) {
        const Value &value = program.values[argument.slot];
        if (!value.fromPixels)
            continue;
        if (argument.value.isTensorList() && value.channelAxis <= last && last > 2)
            return value.channelAxis;
        if (value.shape.size() > 1) {
            if (const auto axis = followChannels(argument.value.toTensor(), value.channelAxis, output))
                return *axis;
        }
    }
    return last == 2 ? last : 1;
}

} // namespace

Traced Recorder::input(const at::Tensor &images, InputLayout layout)
{
    m_recording.batch = int(images.size(0));
    Traced input = addValue(images.clone());
    m_recording.program.input = input.slot;
    m_recording.program.values[input.slot].fromPixels = true;
    if (layout == InputLayout::ChannelsFirst)
        return input;
    const Operation arrange = [layout](Stack &stack) {
        const at::Tensor &tensor = stack[0].toTensor();
        stack[0] =
            layout == InputLayout::Flat ? tensor.flatten(1) : tensor.permute({0, 2, 3, 1}).contiguous();
    };
    Traced arranged = apply("reshape", arrange, {input})[0];
    m_recording.program.values[arranged.slot].channelAxis = layout == InputLayout::Flat ? 1 : 3;
    return arranged;
}

Traced Recorder::constant(const c10::IValue &value)
{
    c10::IValue plain = value.isDevice() ? c10::Device(c10::kCPU) : value;
    if (isTensor(value)) {
        const at::Tensor &tensor = value.toTensor();
        // A tracer stores Python's numbers as doubles with no axes, which leave the type of a result alone.
        const bool isNumber = tensor.dim() == 0 && tensor.scalar_type() == at::kDouble;
        if (tensor.is_floating_point() && tensor.scalar_type() != at::kFloat && !isNumber) {
            plain = tensor.to(at::kFloat);
            m_recording.changedPrecision = true;
        }
    }
    Traced traced = addValue(std::move(plain));
    m_recording.program.values[traced.slot].constant = std::make_shared<c10::IValue>(traced.value);
    return traced;
}

std::vector<Traced> Recorder::apply(std::string kind, Operation operation,
                                    const std::vector<Traced> &arguments, const std::vector<int> &writes)
{
    Program &program = m_recording.program;
    Step step{.kind = std::move(kind), .operation = std::move(operation), .module = m_module};
    Stack stack;
    bool fromPixels = false;
    int listAxis = 1;
    for (const Traced &argument : arguments) {
        step.inputs.push_back(latest(argument.slot));
        stack.push_back(argument.value);
        if (program.values[storageOf(argument.slot)].fromPixels && !step.isMeasurement()) {
            fromPixels = program.values[argument.slot].fromPixels = true;
            listAxis = program.values[argument.slot].channelAxis;
        }
    }
    step.operation(stack);

    std::vector<Traced> results;
    for (c10::IValue &result : stack) {
        const int axis =
            isTensor(result) ? channelAxisOf(result.toTensor(), step, arguments, program) : listAxis;
        const Traced &traced = results.emplace_back(addValue(std::move(result)));
        program.values[traced.slot].fromPixels = fromPixels;
        program.values[traced.slot].channelAxis = axis;
        step.outputs.push_back(traced.slot);
        for (const Traced &argument : arguments) {
            if (shareMemory(argument.value, traced.value))
                shareStorage(argument.slot, traced.slot);
        }
    }
    for (const int position : writes) {
        const Traced &target = arguments[position];
        step.writes.push_back(step.inputs[position]);
        program.values[storageOf(target.slot)].fromPixels |= fromPixels;
        for (const Traced &argument : arguments) {
            if (shareMemory(argument.value, target.value))
                shareStorage(argument.slot, target.slot);
        }
        if (results.size() == 1 && results[0].value.isSameIdentity(target.value)) {
            m_overwritten[step.inputs[position]] = results[0].slot;
            if (isTensor(target.value))
                m_tensors.at(target.value.unsafeToTensorImpl()).slot = results[0].slot;
        }
    }
    program.steps.push_back(std::move(step));
    return results;
}

void Recorder::guard(const Traced &traced)
{
    if (m_recording.program.values[traced.slot].constant)
        return;
    const Operation check = [expected = traced.value](Stack &stack) {
        if (stack[0] != expected)
            throw PathChanged();
        stack.clear();
    };
    apply(guardKind, check, {traced});
}

std::optional<Traced> Recorder::original(const c10::IValue &value) const
{
    const auto known = isTensor(value) ? m_tensors.find(value.unsafeToTensorImpl()) : m_tensors.end();
    if (known == m_tensors.end())
        return {};
    return Traced{value, known->second.slot};
}

std::string Recorder::enterModule(std::string path)
{
    return std::exchange(m_module, std::move(path));
}

void Recorder::markModule(const std::string &path, const c10::IValue &result)
{
    std::vector<Slot> tensors;
    for (const c10::IValue &element :
         result.isTuple() ? result.toTupleRef().elements().vec() : Stack{result}) {
        // A traced module also returns the sizes that its caller goes on to use.
        const auto traced = original(element);
        if (traced && m_recording.program.values[traced->slot].isRealTensor)
            tensors.push_back(traced->slot);
    }
    if (tensors.size() == 1)
        m_recording.modules.push_back({path, tensors[0], int(m_recording.program.steps.size())});
}

Recording Recorder::finish(const c10::IValue &result)
{
    addOutputs(result.isTensor() ? soleOutputName : "", result, m_recording.outputs);
    std::vector<Value> &values = m_recording.program.values;
    for (Slot slot = 0; slot < std::ssize(values); ++slot) {
        values[slot].storage = storageOf(slot);
        values[slot].fromPixels |= values[values[slot].storage].fromPixels && !values[slot].constant;
    }
    return std::move(m_recording);
}

Traced Recorder::addValue(c10::IValue value)
{
    const Slot slot = m_recording.program.addValue();
    if (isTensor(value)) {
        const at::Tensor &tensor = value.toTensor();
        Value &added = m_recording.program.values[slot];
        added.isRealTensor = (tensor.is_floating_point() || tensor.is_quantized()) && !tensor.is_nested();
        if (!tensor.is_nested())
            added.shape = tensor.sizes().vec();
        // The first value to hold a tensor stands for it, since a later one may be a copy in another run.
        m_tensors.emplace(tensor.unsafeGetTensorImpl(),
                          KnownTensor{decltype(KnownTensor::address)(tensor.getIntrusivePtr()), slot});
    }
    return {std::move(value), slot};
}

Slot Recorder::latest(Slot slot) const
{
    for (auto next = m_overwritten.find(slot); next != m_overwritten.end(); next = m_overwritten.find(slot))
        slot = next->second;
    return slot;
}

Slot Recorder::storageOf(Slot slot)
{
    std::vector<Value> &values = m_recording.program.values;
    while (values[slot].storage != slot)
        slot = values[slot].storage = values[values[slot].storage].storage;
    return slot;
}

void Recorder::shareStorage(Slot one, Slot other)
{
    std::vector<Value> &values = m_recording.program.values;
    const Slot kept = storageOf(one);
    const Slot merged = storageOf(other);
    values[kept].fromPixels |= values[merged].fromPixels;
    values[merged].storage = kept;
}

void Recorder::addOutputs(const std::string &name, const c10::IValue &value, std::vector<Tap> &taps) const
{
    if (const auto traced = original(value)) {
        taps.push_back({name, traced->slot, int(m_recording.program.steps.size())});
    } else if (value.isTuple()) {
        const auto &elements = value.toTupleRef().elements();
        const auto fields = value.toTupleRef().type()->names();
        for (std::size_t index = 0; index < elements.size(); ++index) {
            addOutputs(outputName(name, fields ? std::string((*fields)[index]) : std::to_string(index)),
                       elements[index], taps);
        }
    } else if (value.isList()) {
        for (std::size_t index = 0; index < value.toListRef().size(); ++index)
            addOutputs(outputName(name, std::to_string(index)), value.toListRef()[index], taps);
    } else if (value.isGenericDict()) {
        for (const auto &entry : value.toGenericDict())
            addOutputs(outputName(name, c10::str(entry.key())), entry.value(), taps);
    }
}

} // namespace latentlens::libtorch
