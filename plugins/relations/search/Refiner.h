#pragma once

#include "plugins/relations/search/Trial.h"

#include <functional>

namespace latentlens::relations {

/// Turns the best candidate of a walk into an exact and plain relation.
struct Refiner
{
    /// Least squares over the terms, by Levenberg and Marquardt with finite differences. The first `pinned`
    /// terms keep their values.
    Relation polished(Relation relation, int pinned = 0) const;

    /// Holds the first term at a plain value and polishes the others from the identity. Factors then come out
    /// positive where they can.
    Relation anchored(Relation relation) const;

    /// Of a relation that holds: one with as few parts as still hold, the smallest shifts, and round values
    /// that are positive where they can be.
    Relation simplified(Relation relation) const;

    /// Whether it still holds when its first term changes and the others follow.
    bool isContinuous(Relation relation) const;

    const Trial &trial;
    const Signature &signature;
    std::function<bool(const Relation &)> isIdentity;
    std::function<bool(const Relation &)> isNew;

private:
    std::optional<Relation> withFewerParts(const Relation &relation) const;
    Relation plainestMember(Relation relation) const;
    Relation rounded(Relation relation) const;
};

} // namespace latentlens::relations
