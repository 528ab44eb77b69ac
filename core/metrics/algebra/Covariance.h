#pragma once

#include "core/metrics/algebra/Algebra.h"

// A sample covariance S of few rows understates its least variances, down to 0, and its inverse then measures
// little but that error. Shrinking it to (1 - s) S + s m I, where m is the mean variance, mends this.
namespace latentlens {

/// The share s by Oracle Approximating Shrinkage (Chen et al., 2010), in scikit-learn's form. The matrix is
/// S, or any other with its nonzero eigenvalues.
double shrinkageOf(const RowMatrixD &matrix, std::int64_t rows, std::int64_t dimensions);

/// Whitens by the sample covariance of enough rows, and by the shrunk one of fewer. A direction in which
/// enough rows never vary gets the variance s m. The trace is above 0.
RowMatrixD estimatedWhiteningOf(RowMatrixD covariance, std::int64_t rows);

} // namespace latentlens
