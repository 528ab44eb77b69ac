#pragma once

#include <cstdint>
#include <vector>

namespace latentlens {

/// Fisher's exact test, one-sided: how many marked items a blind draw holds. With several strata, each has
/// its own draw, and the counts are summed.
class FisherTest
{
public:
    struct Stratum
    {
        std::int64_t size = 0;
        std::int64_t marked = 0;
        std::int64_t drawn = 0;
    };

    explicit FisherTest(const std::vector<Stratum> &strata);

    /// Minus the natural logarithm of the chance of at least so many. Past 1e-60 it only keeps their order.
    float surprise(std::int64_t count) const;

private:
    std::int64_t m_first = 0;
    std::vector<float> m_surprises;
};

/// The binomial chance of at most so many hits, counting half of the chance of just so many.
double midPOfAtMost(std::int64_t hits, std::int64_t trials, double share);

} // namespace latentlens
