#include "plugins/relations/model/Relation.h"

#include <algorithm>

namespace latentlens::relations {
namespace {

std::int64_t strideOf(const Shape &shape, int axis)
{
    return sizeOf({shape.begin() + axis + 1, shape.end()});
}

void reorder(Block &block, const Move &move)
{
    const std::int64_t length = block.shape[move.axis];
    const std::int64_t stride = strideOf(block.shape, move.axis);
    double *const end = block.values.data() + block.values.size();
    for (double *line = block.values.data(); line != end; line += length * stride) {
        if (move.kind == Move::Kind::Shift) {
            std::rotate(line, line + (length - move.by % length) % length * stride, line + length * stride);
            continue;
        }
        for (std::int64_t low = 0, high = length - 1; low < high; ++low, --high)
            std::swap_ranges(line + low * stride, line + (low + 1) * stride, line + high * stride);
    }
}

/// Writes the values in the order of the shape, reading them by the strides.
double *gather(const double *from, std::span<const int> shape, const std::int64_t *strides, double *to)
{
    for (int index = 0; index < shape[0]; ++index, from += *strides) {
        if (shape.size() == 1)
            *to++ = *from;
        else
            to = gather(from, shape.subspan(1), strides + 1, to);
    }
    return to;
}

void transpose(Block &block, const Move &move)
{
    std::vector<std::int64_t> strides(block.shape.size());
    for (int axis = 0; axis < std::ssize(strides); ++axis)
        strides[axis] = strideOf(block.shape, axis);
    std::swap(strides[move.axis], strides[move.otherAxis]);
    std::swap(block.shape[move.axis], block.shape[move.otherAxis]);
    Eigen::VectorXd values(block.values.size());
    gather(block.values.data(), block.shape, strides.data(), values.data());
    block.values = std::move(values);
}

Eigen::Map<Eigen::ArrayXd> valuesAt(Sample &sample, Place place)
{
    Eigen::VectorXd &values = sample[place.input].values;
    return place.element == Place::whole ? Eigen::Map<Eigen::ArrayXd>(values.data(), values.size())
                                         : Eigen::Map<Eigen::ArrayXd>(values.data() + place.element, 1);
}

void applyMove(Sample &sample, const Move &move)
{
    for (const int input : move.inputs)
        (move.kind == Move::Kind::Transpose ? transpose : reorder)(sample[input], move);
    if (move.kind == Move::Kind::Transpose && move.first.input >= 0)
        std::swap(sample[move.first.input], sample[move.second.input]);
    else if (move.kind == Move::Kind::Swap)
        std::swap(valuesAt(sample, move.first)[0], valuesAt(sample, move.second)[0]);
    else if (move.kind == Move::Kind::Negate)
        valuesAt(sample, move.first) *= -1;
}

} // namespace

double Term::unit(const Signature &signature) const
{
    if (kind == Kind::Factor)
        return 1;
    return signature.inputs[target.input].magnitude /
           (kind == Kind::Mix ? signature.inputs[source.input].magnitude : 1);
}

Sample Relation::operator()(Sample sample) const
{
    for (const Move &move : moves)
        applyMove(sample, move);
    std::vector<double> added(terms.size());
    std::ranges::transform(terms, added.begin(), [&](const Term &term) {
        return term.value * (term.kind == Term::Kind::Mix ? valuesAt(sample, term.source)[0] : 1);
    });
    for (const Term &term : terms) {
        if (term.kind == Term::Kind::Factor)
            valuesAt(sample, term.target) *= term.value;
    }
    for (std::size_t term = 0; term < terms.size(); ++term) {
        if (terms[term].kind != Term::Kind::Factor)
            valuesAt(sample, terms[term].target) += added[term];
    }
    return sample;
}

bool Relation::hasParametersOf(const Relation &other) const
{
    return std::ranges::all_of(other.terms, [this](const Term &wanted) {
        return std::ranges::any_of(terms, [&](const Term &term) { return term.isSameParameter(wanted); });
    });
}

} // namespace latentlens::relations
