#include "core/metrics/GammaFit.h"

#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>

#include <cmath>

namespace latentlens {

double GammaFit::shareBelow(double value) const
{
    return value > 0 ? boost::math::gamma_p(shape, value / scale) : 0;
}

double GammaFit::exceededBy(double share) const
{
    return scale * boost::math::gamma_q_inv(shape, share);
}

std::optional<GammaFit> fitGamma(std::span<const float> values)
{
    double mean = 0;
    double meanLog = 0;
    for (const double value : values) {
        mean += value / double(values.size());
        meanLog += std::log(value) / double(values.size());
    }
    const double gap = std::log(mean) - meanLog;
    if (!std::isfinite(gap) || gap < 1e-9)
        return std::nullopt;
    // The shape solves log k - digamma k = gap. This first guess is within 2%, so a few Newton steps settle
    // it.
    double shape = (3 - gap + std::sqrt((gap - 3) * (gap - 3) + 24 * gap)) / (12 * gap);
    for (int step = 0; step < 6; ++step)
        shape -= (std::log(shape) - boost::math::digamma(shape) - gap) /
                 (1 / shape - boost::math::trigamma(shape));
    return GammaFit{shape, mean / shape};
}

} // namespace latentlens
