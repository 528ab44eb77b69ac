#include "plugins/relations/model/Wording.h"

#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens::relations {
namespace {

std::string gridsOf(const Move &move, const Signature &signature)
{
    std::vector<std::string> names;
    names.reserve(move.inputs.size());
    for (const int input : move.inputs)
        names.push_back(signature.inputs[input].name);
    return join(names, " and ");
}

/// " along x", " in y and x", or nothing for a vector.
std::string directionOf(const Move &move, const Signature &signature)
{
    const int grid = move.inputs.front();
    if (move.kind == Move::Kind::Transpose)
        return fmt::format(" in {} and {}", signature.axisName(grid, move.axis),
                           signature.axisName(grid, move.otherAxis));
    return signature.inputs[grid].shape.size() == 1 ? "" : " along " + signature.axisName(grid, move.axis);
}

std::string pairOf(const Move &move, const Signature &signature)
{
    return describe(move.first, signature) + " with " + describe(move.second, signature);
}

std::string describeMove(const Move &move, const Signature &signature)
{
    switch (move.kind) {
    case Move::Kind::Reverse:
        return "reverse " + gridsOf(move, signature) + directionOf(move, signature);
    case Move::Kind::Shift:
        return fmt::format("shift {} cyclically by {}{}", gridsOf(move, signature), move.by,
                           directionOf(move, signature));
    case Move::Kind::Transpose:
        return "transpose " + gridsOf(move, signature) + directionOf(move, signature) +
               (move.first.input < 0 ? "" : ", swapping " + pairOf(move, signature));
    case Move::Kind::Swap:
        return "swap " + pairOf(move, signature);
    default:
        return "negate " + describe(move.first, signature);
    }
}

void addSummand(std::string &sum, double value, const std::string &name)
{
    if (value == 0)
        return;
    const std::string size = fmt::format("{:.6g}", std::abs(value));
    sum += sum.empty() ? (value < 0 ? "-" : "") : (value < 0 ? " - " : " + ");
    sum += name.empty() ? size : size == "1" ? name : size + " " + name;
}

std::string describeTarget(Place target, const Relation &relation, const Signature &signature)
{
    double factor = 1;
    for (const Term &term : relation.terms) {
        if (term.target == target && term.kind == Term::Kind::Factor)
            factor *= term.value;
    }
    std::string sum;
    addSummand(sum, factor, describe(target, signature));
    for (const Term &term : relation.terms) {
        if (term.target == target && term.kind != Term::Kind::Factor)
            addSummand(sum, term.value, term.kind == Term::Kind::Mix ? describe(term.source, signature) : "");
    }
    return describe(target, signature) + " → " + (sum.empty() ? "0" : sum);
}

} // namespace

std::string describe(Place place, const Signature &signature)
{
    const Input &input = signature.inputs[place.input];
    if (place.element == Place::whole || input.shape.empty())
        return input.name;
    std::vector<std::string> indices(input.shape.size());
    for (std::size_t axis = indices.size(); axis-- > 0; place.element /= input.shape[axis])
        indices[axis] = std::to_string(place.element % input.shape[axis]);
    return fmt::format("{}[{}]", input.name, join(indices, ","));
}

std::string describe(const Relation &relation, const Signature &signature)
{
    std::vector<std::string> steps;
    steps.reserve(relation.moves.size() + 1);
    for (const Move &move : relation.moves)
        steps.push_back(describeMove(move, signature));
    std::vector<Place> targets;
    std::vector<std::string> sums;
    for (const Term &term : relation.terms) {
        if (std::ranges::contains(targets, term.target))
            continue;
        targets.push_back(term.target);
        sums.push_back(describeTarget(term.target, relation, signature));
    }
    if (!sums.empty())
        steps.push_back(join(sums, ", "));
    return steps.empty() ? "the identity" : join(steps, "; then ");
}

std::string attributeOf(const Move &move, const Signature &signature)
{
    if (move.kind == Move::Kind::Swap)
        return "swap of " + pairOf(move, signature);
    if (move.kind == Move::Kind::Negate)
        return "factor of " + describe(move.first, signature);
    const char *name = move.kind == Move::Kind::Reverse ? "reversal"
                       : move.kind == Move::Kind::Shift ? "shift"
                                                        : "transposition";
    return fmt::format("{} of {}{}", name, gridsOf(move, signature), directionOf(move, signature));
}

std::string attributeOf(const Term &term, const Signature &signature)
{
    const std::string target = describe(term.target, signature);
    if (term.kind == Term::Kind::Mix)
        return fmt::format("mix of {} into {}", describe(term.source, signature), target);
    return (term.kind == Term::Kind::Factor ? "factor of " : "offset of ") + target;
}

} // namespace latentlens::relations
