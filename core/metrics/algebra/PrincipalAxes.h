#pragma once

#include "core/metrics/algebra/Algebra.h"
#include "core/metrics/algebra/ClassRows.h"

namespace latentlens {

struct PrincipalAxes
{
    RowMatrixD axes;          ///< Unit rows. Fewer than wanted if the data does not fill them.
    Eigen::VectorXd scatters; ///< The sum of squares along each.
    double totalScatter = 0;
};

/// The leading directions of rows that are already centred. Those with less scatter than `floor` are left
/// out.
PrincipalAxes principalAxes(const RowBlocks &blocks, int wanted, Progress &progress, double floor = 0);

/// It refers to all three arguments.
RowBlocks centredBlocks(const RowsView &vectors, RowList rows, const Eigen::RowVectorXd &centre);

/// Each vector's coordinates along the axes, from the origin.
RowMatrix projectRows(const RowsView &vectors, const Eigen::RowVectorXd &origin, const RowMatrixD &axes,
                      Progress &progress = Progress::none());

/// Turns each row to the side of one fixed direction. The sign of the largest element, which is the usual
/// rule, flips whenever two of opposite sign are about equal.
void fixSigns(RowMatrixD &axes);

RowMatrixD randomDirections(std::int64_t count, std::int64_t dimensions);

} // namespace latentlens
