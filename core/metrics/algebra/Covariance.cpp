#include "core/metrics/algebra/Covariance.h"

#include <algorithm>

namespace latentlens {
namespace {

/// For normal data, the sample covariance inflates a squared distance by (n + 1) / (n - d - 2): a quarter at
/// five rows a dimension. Small spaces get by with three, where shrinking gains little.
bool isWellSampled(std::int64_t rows, std::int64_t dimensions)
{
    return double(rows) >= double(dimensions) * std::clamp(double(dimensions) / 2, 3.0, 5.0);
}

} // namespace

double shrinkageOf(const RowMatrixD &matrix, std::int64_t rows, std::int64_t dimensions)
{
    const double squares = matrix.squaredNorm();
    const double squaredTrace = matrix.trace() * matrix.trace();
    const double divisor = double(rows + 1) * (squares - squaredTrace / double(dimensions));
    return divisor > 0 ? std::min((squares + squaredTrace) / divisor, 1.0) : 1;
}

RowMatrixD estimatedWhiteningOf(RowMatrixD covariance, std::int64_t rows)
{
    const std::int64_t dimensions = covariance.rows();
    const double share = shrinkageOf(covariance, rows, dimensions);
    const double leastVariance = share * covariance.trace() / double(dimensions);
    if (!isWellSampled(rows, dimensions)) {
        covariance *= 1 - share;
        covariance.diagonal().array() += leastVariance;
    } else if (std::optional<RowMatrixD> whitening = whiteningOf(covariance)) {
        return std::move(*whitening);
    } else {
        const Spectrum spectrum = symmetricSpectrum(covariance);
        const RowMatrixD unseen =
            spectrum.vectors.bottomRows((spectrum.values.array() <= 1e-10 * spectrum.values[0]).count());
        covariance += leastVariance * unseen.transpose() * unseen;
    }
    return regularisedWhiteningOf(std::move(covariance), leastVariance);
}

} // namespace latentlens
