#include "plugins/relations/model/Inputs.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace latentlens::relations {

std::int64_t sizeOf(const Shape &shape)
{
    return std::ranges::fold_left(shape, std::int64_t(1), std::multiplies());
}

std::int64_t Signature::size() const
{
    std::int64_t total = 0;
    for (const Input &input : inputs)
        total += sizeOf(input.shape);
    return total;
}

bool Signature::admits(const Sample &sample) const
{
    return std::ranges::equal(inputs, sample, [this](const Input &input, const Block &block) {
        return (anyShape || block.shape == input.shape) &&
               (input.lowest == -infinity || block.values.minCoeff() >= input.lowest) &&
               (input.highest == infinity || block.values.maxCoeff() <= input.highest);
    });
}

bool Signature::hasSameInputs(const Signature &other) const
{
    return std::ranges::equal(inputs, other.inputs, [](const Input &left, const Input &right) {
        return left.name == right.name && left.shape == right.shape;
    });
}

std::string Signature::describe() const
{
    std::vector<std::string> parts;
    parts.reserve(inputs.size());
    for (const Input &input : inputs)
        parts.push_back(input.shape.empty() ? input.name
                                            : fmt::format("{}[{}]", input.name, fmt::join(input.shape, ",")));
    return fmt::to_string(fmt::join(parts, ", "));
}

int Signature::coordinatesOf(int input, int axis) const
{
    const Shape &shape = inputs[input].shape;
    if (shape.size() < 2)
        return -1;
    auto taken = std::count(shape.begin(), shape.begin() + axis, shape[axis]);
    for (int other = 0; other < count(); ++other) {
        if (inputs[other].shape == Shape{shape[axis]} && taken-- == 0)
            return other;
    }
    return -1;
}

std::string Signature::axisName(int input, int axis) const
{
    if (axis < std::ssize(inputs[input].axes))
        return inputs[input].axes[axis];
    const int coordinates = coordinatesOf(input, axis);
    return coordinates >= 0 ? inputs[coordinates].name : fmt::format("axis {}", axis);
}

void Signature::measure(std::span<const Sample> samples)
{
    for (int input = 0; input < count(); ++input) {
        double squares = 0;
        for (const Sample &sample : samples)
            squares += sample[input].values.squaredNorm() / double(sample[input].values.size());
        inputs[input].magnitude = squares > 0 ? std::sqrt(squares / double(samples.size())) : 1;
    }
}

} // namespace latentlens::relations
