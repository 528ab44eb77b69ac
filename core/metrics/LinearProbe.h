#pragma once

#include "core/base/Progress.h"
#include "core/metrics/algebra/ClassRows.h"

namespace latentlens {

/// A multinomial logistic regression that bears some wrong labels.
class LinearProbe
{
public:
    LinearProbe(const RowsView &vectors, std::span<const int> labels, RowList rows, int classCount,
                Progress &progress);

    RowMatrix logits(const RowsView &vectors, RowList rows) const;

private:
    /// Centred, with a mean squared length of 1, and a last column for the bias.
    RowMatrix inputs(const RowsView &vectors, RowList rows) const;

    Eigen::RowVectorXf m_centre;
    float m_scale = 1;
    RowMatrix m_weights; ///< One column a class.
};

} // namespace latentlens
