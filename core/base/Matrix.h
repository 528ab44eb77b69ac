#pragma once

#include <Eigen/Core>

namespace latentlens {

/// One row a sample.
using RowMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using RowMatrixD = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using RowsView = Eigen::Ref<const RowMatrix>;

/// Stands for a missing label or prediction.
inline constexpr int noClass = -1;

} // namespace latentlens
