#pragma once

#include "plugins/relations/model/Inputs.h"

namespace latentlens::relations {

/// An input, or one of its elements.
struct Place
{
    static constexpr int whole = -1;

    int input = -1;
    int element = whole;

    auto operator<=>(const Place &) const = default;
};

/// A discrete part of a relation.
struct Move
{
    enum class Kind { Reverse, Shift, Transpose, Swap, Negate };

    Kind kind = Kind::Reverse;
    std::vector<int> inputs; ///< The grids that are reversed, shifted or transposed.
    int axis = 0;
    int otherAxis = 0;
    int by = 0;
    Place
        first; ///< What is negated or swapped. A transposition swaps its axes' coordinates, if there are any.
    Place second;
};

/// A continuous parameter of a relation.
struct Term
{
    enum class Kind { Factor, Mix, Offset };

    Kind kind = Kind::Factor;
    Place target;
    Place source; ///< A mix adds this element, times the value, to the target.
    double value = 1;

    double identity() const { return kind == Kind::Factor ? 1 : 0; }
    /// The size of a telling change of the value.
    double unit(const Signature &signature) const;
    bool isSameParameter(const Term &other) const
    {
        return kind == other.kind && target == other.target && source == other.source;
    }
};

/// Factors, offsets and mixes stay within this many units of 0.
inline constexpr double termBound = 4;

/// g(x) = Γx + β, held by its parts: the moves in their order, and then all the terms at once.
struct Relation
{
    std::vector<Move> moves;
    std::vector<Term> terms;

    Sample operator()(Sample sample) const;
    bool isEmpty() const { return moves.empty() && terms.empty(); }
    bool hasParametersOf(const Relation &other) const;
};

/// A relation, with what the search learnt of it.
struct Discovery
{
    Relation relation;
    std::string family;
    std::string note;
    double novelty = std::numeric_limits<double>::quiet_NaN(); ///< The distance to the nearest earlier one.
};

} // namespace latentlens::relations
