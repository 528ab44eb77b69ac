#pragma once

#include "plugins/relations/search/Trial.h"

namespace latentlens::relations {

/// A candidate nearer than this to a known relation is that relation.
inline constexpr double leastDistance = 0.05;

/// What the search lowers, given the relations known so far. The first of those is the identity.
class Cost
{
public:
    enum class Kind {
        Repaired, ///< Infinite at a known relation, and no lower for being far from one.
        Published ///< The logarithm of the paper's J, which is lowest at the known relations.
    };

    /// It refers to the trial and the signature, whose magnitudes are measured.
    Cost(Kind kind, const Trial &trial, const Signature &signature);

    void addKnown(const Relation &relation);

    /// A cost of `bar` or more may be understated, but not to below the bar.
    double operator()(const Relation &relation, double bar = infinity) const;

    /// The largest relative change of any input. Infinite between grids of different shapes.
    double distance(std::span<const Sample> left, std::span<const Sample> right) const;
    /// The distance to the nearest known relation.
    double novelty(const Relation &relation) const;

private:
    double repaired(const Samples &followUps, double bar) const;
    double published(const Samples &followUps) const;

    Kind m_kind;
    const Trial &m_trial;
    const Signature &m_signature;
    std::vector<Samples> m_known;
};

} // namespace latentlens::relations
