// Eigen's decompositions are slow to compile, so they are instantiated here alone.
#include "core/base/Error.h"
#include "core/metrics/algebra/Algebra.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

namespace latentlens {

Spectrum symmetricSpectrum(const RowMatrixD &matrix)
{
    if (matrix.size() == 0)
        return {};
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(matrix);
    return {solver.eigenvalues().reverse(), solver.eigenvectors().transpose().colwise().reverse()};
}

RowMatrixD orthonormalised(const RowMatrixD &rows)
{
    RowMatrixD basis(rows.rows(), rows.cols());
    Eigen::Index filled = 0;
    for (Eigen::Index i = 0; i < rows.rows(); ++i) {
        Eigen::RowVectorXd rest = rows.row(i);
        // The second sweep takes out what rounding left in the first.
        for (int sweep = 0; sweep < 2; ++sweep) {
            for (Eigen::Index j = 0; j < filled; ++j)
                rest -= rest.dot(basis.row(j)) * basis.row(j);
        }
        if (rest.norm() > 1e-13 * rows.row(i).norm())
            basis.row(filled++) = rest / rest.norm();
    }
    return basis.topRows(filled);
}

std::optional<RowMatrixD> whiteningOf(const RowMatrixD &covariance)
{
    const Eigen::LLT<Eigen::MatrixXd> cholesky(covariance);
    // A pivot is the variance of a feature that the earlier ones do not explain. One this small is no more
    // than the rounding of the single-precision vectors.
    const Eigen::ArrayXd pivots = cholesky.matrixLLT().diagonal().array().square();
    if (cholesky.info() != Eigen::Success || !(pivots > 1e-10 * covariance.diagonal().array()).all())
        return std::nullopt;
    Eigen::MatrixXd inverse = Eigen::MatrixXd::Identity(covariance.rows(), covariance.cols());
    cholesky.matrixL().solveInPlace(inverse);
    return inverse;
}

RowMatrixD regularisedWhiteningOf(RowMatrixD covariance, double ridge)
{
    for (int attempt = 0; attempt < 8; ++attempt, ridge *= 10) {
        if (std::optional<RowMatrixD> whitening = whiteningOf(covariance))
            return std::move(*whitening);
        covariance.diagonal().array() += ridge;
    }
    throw Error(Error::Kind::Internal, {}, "A covariance matrix could not be inverted.",
                "Check that all vectors are finite.");
}

} // namespace latentlens
