#include "core/metrics/PairedShares.h"

#include <boost/math/distributions/binomial.hpp>

#include <algorithm>
#include <cmath>

namespace latentlens {

PairedChange pairedChange(std::int64_t pairs, std::int64_t gained, std::int64_t lost)
{
    if (pairs == 0)
        return {};
    constexpr double z = 1.959963984540054;
    const auto padded = double(pairs + 2);
    const double centre = double(gained - lost) / padded;
    const double reach = z * std::sqrt((double(gained + lost + 2) / padded - centre * centre) / padded);
    const double tail =
        boost::math::cdf(boost::math::binomial(double(gained + lost), 0.5), double(std::min(gained, lost)));
    return {double(gained - lost) / double(pairs), std::max(centre - reach, -1.0),
            std::min(centre + reach, 1.0), std::min(2 * tail, 1.0)};
}

} // namespace latentlens
