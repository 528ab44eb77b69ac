#pragma once

#include <cmath>
#include <cstdint>

namespace latentlens {

struct ShareInterval
{
    double lower = 0;
    double upper = 1;
};

/// Wilson's 95% score interval for the share of hits among independent trials. All of 0..1 without a trial.
inline ShareInterval wilsonInterval(std::int64_t hits, std::int64_t trials)
{
    if (trials == 0)
        return {};
    constexpr double z = 1.959963984540054;
    const auto n = double(trials);
    const double centre = double(hits) + z * z / 2;
    const double reach = z * std::sqrt(double(hits) * double(trials - hits) / n + z * z / 4);
    return {hits == 0 ? 0 : (centre - reach) / (n + z * z),
            hits == trials ? 1 : (centre + reach) / (n + z * z)};
}

} // namespace latentlens
