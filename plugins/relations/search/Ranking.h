#pragma once

#include "core/base/Matrix.h"
#include "plugins/relations/model/Relation.h"

namespace latentlens::relations {

/// A PCA over relations, each taken as its departure from the identity: a term's change in its units, and 1
/// for a move. It is empty where the relations do not vary.
struct Ranking
{
    Ranking(std::span<const Discovery> relations, const Signature &signature);

    struct Attribute
    {
        std::string name;
        double share = 0; ///< Of the variance in the components that cover 95% of it.
    };

    /// The first attributes, whose shares add up to 95%.
    std::vector<std::string> leading() const;

    std::vector<Attribute> attributes;   ///< The largest share first.
    std::vector<double> componentShares; ///< Of all the variance.
    RowMatrixD coordinates;              ///< Each relation on the first two components.
};

} // namespace latentlens::relations
