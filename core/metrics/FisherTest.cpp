#include "core/metrics/FisherTest.h"

#include <boost/math/distributions/binomial.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace latentlens {
namespace {

constexpr double negligibleChance = 1e-60;

/// The chances of the counts from `first` on.
struct CountChances
{
    std::int64_t first = 0;
    std::vector<double> chances{1};
};

/// Outwards from the mode, by the ratio of neighbouring terms.
CountChances hypergeometric(const FisherTest::Stratum &stratum)
{
    const auto [size, marked, drawn] = stratum;
    const auto nextOver = [&](std::int64_t count) {
        return double(marked - count) * double(drawn - count) /
               (double(count + 1) * double(size - marked - drawn + count + 1));
    };
    const std::int64_t mode = (drawn + 1) * (marked + 1) / (size + 2);
    CountChances result{mode};
    std::vector<double> &chances = result.chances;
    while (result.first > std::max<std::int64_t>(0, marked + drawn - size) &&
           chances.back() > negligibleChance)
        chances.push_back(chances.back() / nextOver(--result.first));
    std::ranges::reverse(chances);
    for (std::int64_t count = mode; count < std::min(marked, drawn) && chances.back() > negligibleChance;
         ++count)
        chances.push_back(chances.back() * nextOver(count));
    const double sum = std::accumulate(chances.begin(), chances.end(), 0.0);
    for (double &chance : chances)
        chance /= sum;
    return result;
}

CountChances sumOfCounts(const CountChances &left, const CountChances &right)
{
    std::vector<double> chances(left.chances.size() + right.chances.size() - 1);
    for (std::size_t j = 0; j < right.chances.size(); ++j) {
        for (std::size_t i = 0; i < left.chances.size(); ++i)
            chances[i + j] += left.chances[i] * right.chances[j];
    }
    const auto counts = [](double chance) { return chance > negligibleChance; };
    const auto begin = std::ranges::find_if(chances, counts);
    return {left.first + right.first + (begin - chances.begin()),
            {begin, std::ranges::find_last_if(chances, counts).begin() + 1}};
}

} // namespace

FisherTest::FisherTest(const std::vector<Stratum> &strata)
{
    CountChances total;
    for (const Stratum &stratum : strata)
        total = sumOfCounts(total, hypergeometric(stratum));
    m_first = total.first;
    m_surprises.resize(total.chances.size());
    double tail = 0;
    for (std::size_t place = m_surprises.size(); place-- > 1;)
        m_surprises[place] = float(-std::log(std::min(1.0, tail += total.chances[place])));
}

float FisherTest::surprise(std::int64_t count) const
{
    const std::int64_t place = std::max<std::int64_t>(0, count - m_first);
    const std::int64_t known = std::min(place, std::ssize(m_surprises) - 1);
    return m_surprises[known] + float(place - known);
}

double midPOfAtMost(std::int64_t hits, std::int64_t trials, double share)
{
    const boost::math::binomial binomial(double(trials), share);
    return cdf(binomial, double(hits)) - pdf(binomial, double(hits)) / 2;
}

} // namespace latentlens
