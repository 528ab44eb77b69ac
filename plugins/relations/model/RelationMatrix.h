#pragma once

#include "core/base/Matrix.h"
#include "plugins/relations/model/Relation.h"

namespace latentlens::relations {

/// Γ and β, written out. Past mostElements an input is one row, or, if it is moved, one row for each position
/// along each moved axis: its part of Γ is the Kronecker product of those.
struct RelationMatrix
{
    RelationMatrix(const Relation &relation, const Signature &signature);

    bool isSingular() const;

    std::vector<std::string> rows;    ///< Of the follow-up.
    std::vector<std::string> columns; ///< Of the source.
    RowMatrixD gamma;
    Eigen::VectorXd beta; ///< In units of each input's magnitude.
};

} // namespace latentlens::relations
