#pragma once

#include "core/base/Random.h"
#include "plugins/relations/model/Relation.h"

#include <array>

namespace latentlens::relations {

/// In the order in which they are searched.
enum class Family { Grid, Blocks, Permutation, Diagonal, Dense };
inline constexpr std::array<const char *, 5> familyNames{"grid", "blocks", "permutation", "diagonal",
                                                         "dense"};

/// The most values in a sample for which a family is searched.
std::int64_t largestSampleFor(Family family);

/// The parts from which one family's candidates are made: moves or terms, never both.
struct Pool
{
    /// It follows from the inputs' shapes alone, and refers to the signature.
    Pool(Family family, const Signature &signature);

    bool isEmpty() const { return moves.empty() && terms.empty(); }

    /// The smallest candidates, each once and the smaller first, with random values.
    std::vector<Relation> openings(RandomStream &random) const;
    Relation randomStart(RandomStream &random) const;
    /// One discrete move, or noise of that deviation on one or two terms.
    Relation neighbour(Relation relation, double deviation, RandomStream &random) const;

    Family family;
    const Signature &signature;
    std::vector<Move> moves;
    std::vector<Term> terms;

private:
    Move randomMove(RandomStream &random) const;
    double randomValue(const Term &term, RandomStream &random) const;
    /// What is chosen together: a term, or in the dense family an element.
    int choiceCount() const;
    Relation withChoices(std::span<const int> choices, bool withOffsets, RandomStream &random) const;
};

} // namespace latentlens::relations
