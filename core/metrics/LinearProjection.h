#pragma once

#include "core/metrics/Dispersion.h"

#include <array>

namespace latentlens {

/// Always onto three axes. One that the data cannot fill is zero, and so are its coordinates.
struct LinearProjection
{
    Eigen::RowVectorXf origin;
    RowMatrix axes; ///< 3 x dimensions.
    int rank = 0;   ///< How many axes are filled.
    /// Each axis's share of the variance (PCA) or of the separation (LDA). Undefined where there is none.
    std::array<double, 3> shares{undefined, undefined, undefined};

    /// One row of three coordinates for each vector.
    RowMatrix apply(const RowsView &vectors) const;
};

/// The signs are fixed by the data, so that a fit on more rows of the same set does not flip the picture.
LinearProjection fitPca(const RowsView &vectors, Progress &progress = Progress::none());

/// Fisher's discriminants of the labelled rows. C classes fill at most C - 1 axes.
LinearProjection fitLda(const LabelledVectors &set, Progress &progress = Progress::none());

/// The first axis runs from the first centroid to the second, with their boundary at x = 0. The others are
/// the main remaining directions of the two classes' rows, and the shares are of those rows' variance. The
/// rank is 0 if a centroid is missing or the two coincide.
LinearProjection fitCentroidPlane(const LabelledVectors &set, const Centroids &centroids, int firstClass,
                                  int secondClass, Progress &progress = Progress::none());

} // namespace latentlens
