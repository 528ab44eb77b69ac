#pragma once

#include <Eigen/Core>

#include <limits>

namespace latentlens {

/// One row a sample.
using RowMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using RowMatrixD = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using RowsView = Eigen::Ref<const RowMatrix>;

/// A figure that is not defined. It is null in JSON and "no data" on the screen.
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// Stands for a missing label or prediction.
inline constexpr int noClass = -1;

} // namespace latentlens
