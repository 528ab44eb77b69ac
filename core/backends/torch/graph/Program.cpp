#include "core/backends/torch/graph/Program.h"

#include <algorithm>

namespace latentlens::libtorch {

bool Step::is(std::initializer_list<std::string_view> kinds) const
{
    return std::ranges::find(kinds, kind) != kinds.end();
}

bool Step::isConvolution() const
{
    return is({"conv1d", "conv2d", "conv3d", "convolution", "_convolution", "_convolution_mode",
               "conv_transpose1d", "conv_transpose2d", "conv2d_relu"});
}

bool Step::isRandom() const
{
    return kind.starts_with("rand") ? !kind.starts_with("range")
                                    : is({"bernoulli", "normal", "uniform", "multinomial", "poisson",
                                          "exponential", "native_dropout"});
}

bool Step::isMeasurement() const
{
    return is({"size", "shape", "numel", "len"}) || kind.starts_with("new_") || kind.ends_with("_like");
}

bool Step::isRearrangement() const
{
    return is({"view", "view_as", "reshape", "flatten", "squeeze", "unsqueeze", "contiguous", "clone",
               "detach", "to", "type_as", "dequantize", "permute", "transpose"});
}

Slot Program::addValue(Value value)
{
    value.storage = Slot(values.size());
    values.push_back(std::move(value));
    return values.back().storage;
}

void Program::prune()
{
    std::vector<bool> needed(values.size());
    std::vector<bool> readLater(values.size());
    const auto need = [&](Slot slot) { needed[slot] = readLater[values[slot].storage] = true; };
    std::ranges::for_each(results, need);

    std::vector<Step> kept;
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
        if (step->kind == guardKind ||
            std::ranges::any_of(step->outputs, [&](Slot s) { return needed[s]; }) ||
            std::ranges::any_of(step->writes, [&](Slot s) { return readLater[values[s].storage]; })) {
            std::ranges::for_each(step->inputs, need);
            kept.push_back(std::move(*step));
        }
    }
    std::ranges::reverse(kept);
    steps = std::move(kept);
    for (std::size_t slot = 0; slot < values.size(); ++slot) {
        if (!needed[slot])
            values[slot].constant.reset();
    }
}

std::vector<bool> Program::writtenStorage() const
{
    std::vector<bool> written(values.size());
    for (const Step &step : steps) {
        for (const Slot slot : step.writes)
            written[values[slot].storage] = true;
    }
    return written;
}

std::vector<int> Program::producers() const
{
    std::vector<int> found(values.size(), -1);
    for (int index = 0; index < std::ssize(steps); ++index) {
        for (const Slot slot : steps[index].outputs)
            found[slot] = index;
    }
    return found;
}

std::vector<std::vector<int>> Program::consumers() const
{
    std::vector<std::vector<int>> found(values.size());
    for (int index = 0; index < std::ssize(steps); ++index) {
        for (const Slot slot : steps[index].inputs)
            found[slot].push_back(index);
    }
    return found;
}

} // namespace latentlens::libtorch
