#pragma once

#include "core/base/Matrix.h"
#include "core/base/Progress.h"
#include "core/metrics/algebra/Panels.h"

#include <functional>
#include <optional>

// Dense algebra in double precision. Products go through our own kernel, since Eigen picks its instructions
// when it is compiled, and the product is built for any processor.
namespace latentlens {

/// The right-hand side of many products a b', packed once.
class TransposedFactor
{
public:
    explicit TransposedFactor(const RowMatrixD &b);

    RowMatrixD leftTimes(const RowMatrixD &a) const;

private:
    Panels<double> m_panels;
    std::int64_t m_columns;
};

RowMatrixD product(const RowMatrixD &a, const RowMatrixD &b);
/// a b'
RowMatrixD productWithTransposed(const RowMatrixD &a, const RowMatrixD &b);

/// A tall matrix that is made block by block, from any thread.
struct RowBlocks
{
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::function<RowMatrixD(std::int64_t begin, std::int64_t end)> block;
};

/// It refers to the matrix.
RowBlocks blocksOf(const RowMatrixD &matrix);

/// The sum of a term for each block, the same on any number of threads.
RowMatrixD sumOverBlocks(const RowBlocks &blocks, std::int64_t resultRows,
                         const std::function<void(const RowMatrixD &block, RowMatrixD &sum)> &addTerm,
                         Progress &progress);

/// X'X
RowMatrixD scatterOf(const RowBlocks &blocks, Progress &progress);

struct Spectrum
{
    Eigen::VectorXd values; ///< Largest first.
    RowMatrixD vectors;     ///< One unit row for each.
};

Spectrum symmetricSpectrum(const RowMatrixD &matrix);

/// Orthonormal rows that span the given ones.
RowMatrixD orthonormalised(const RowMatrixD &rows);

/// The inverse of Cholesky's lower factor, so that W S W' = I. Nothing if S is singular, or nearly so.
std::optional<RowMatrixD> whiteningOf(const RowMatrixD &covariance);

/// The same, adding `ridge` to the diagonal if it is singular.
RowMatrixD regularisedWhiteningOf(RowMatrixD covariance, double ridge);

} // namespace latentlens
