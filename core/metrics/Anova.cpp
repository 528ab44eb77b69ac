#include "core/metrics/Anova.h"

#include <boost/math/distributions/fisher_f.hpp>
#include <boost/math/tools/toms748_solve.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace latentlens {
namespace {

using Members = std::vector<bool>;

double normalCdf(double z)
{
    return std::erfc(-z / std::numbers::sqrt2) / 2;
}

// Both integrands are smooth and vanish at both ends, so that plain sums converge faster than any power.

double normalRangeCdf(double range, int groups)
{
    constexpr double step = 0.125;
    constexpr int steps = 64;
    double sum = 0;
    for (int index = -steps; index <= steps; ++index) {
        const double highest = index * step;
        sum += std::exp(-highest * highest / 2) *
               std::pow(normalCdf(highest) - normalCdf(highest - range), groups - 1);
    }
    return groups * sum * step / std::sqrt(2 * std::numbers::pi);
}

bool isWithin(const Members &part, const Members &whole)
{
    return std::ranges::equal(part, whole, std::less_equal());
}

/// Piepho's "insert and absorb": a set that holds both groups is split, and none may lie within another.
void separate(std::vector<Members> &sets, std::size_t one, std::size_t other)
{
    std::vector<Members> halves;
    std::erase_if(sets, [&](const Members &set) {
        if (!set[one] || !set[other])
            return false;
        for (const std::size_t left : {one, other})
            halves.emplace_back(set)[left] = false;
        return true;
    });
    for (Members &half : halves) {
        if (std::ranges::none_of(sets, [&](const Members &set) { return isWithin(half, set); }))
            sets.push_back(std::move(half));
    }
}

std::string letterAt(std::size_t index)
{
    constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const std::size_t round = index / letters.size();
    return letters[index % letters.size()] + (round > 0 ? std::to_string(round) : "");
}

} // namespace

double fTail(double f, double numeratorFreedom, double denominatorFreedom)
{
    if (std::isnan(f) || numeratorFreedom <= 0 || denominatorFreedom <= 0)
        return undefined;
    if (std::isinf(f) || f <= 0)
        return f > 0 ? 0 : 1;
    return cdf(complement(boost::math::fisher_f(numeratorFreedom, denominatorFreedom), f));
}

double studentisedRangeCdf(double q, int groups, double freedom)
{
    if (q <= 0)
        return 0;
    if (std::isinf(freedom))
        return normalRangeCdf(q, groups);
    // Over the logarithm of the estimated deviation, outwards from the peak of its density.
    const double step = std::min(0.05, 0.4 / std::sqrt(freedom));
    double sum = normalRangeCdf(q, groups);
    double weights = 1;
    for (const double direction : {-step, step}) {
        double weight = 1;
        for (int index = 1; weight > 1e-13; ++index) {
            const double logarithm = index * direction;
            weight = std::exp(freedom * (logarithm - std::expm1(2 * logarithm) / 2));
            sum += weight * normalRangeCdf(q * std::exp(logarithm), groups);
            weights += weight;
        }
    }
    return sum / weights;
}

double studentisedRangeQuantile(double probability, int groups, double freedom)
{
    if (groups < 2 || !(freedom >= 1) || !(probability > 0 && probability < 1))
        return undefined;
    std::uintmax_t mostSteps = 100;
    const auto [low, high] = boost::math::tools::bracket_and_solve_root(
        [&](double q) { return studentisedRangeCdf(q, groups, freedom) - probability; }, 4.0, 1.5, true,
        boost::math::tools::eps_tolerance<double>(32), mostSteps);
    return (low + high) / 2;
}

Anova oneWayAnova(std::span<const std::vector<double>> groups)
{
    Anova anova;
    double within = 0;
    double total = 0;
    std::int64_t count = 0;
    // Sums are taken about a value of their own, so that equal values leave exactly nothing.
    for (const std::vector<double> &values : groups) {
        double offsets = 0;
        for (const double value : values)
            offsets += value - values.front();
        const double mean = values.front() + offsets / double(values.size());
        for (const double value : values)
            within += (value - mean) * (value - mean);
        anova.means.push_back(mean);
        anova.counts.push_back(std::ssize(values));
        total += (mean - anova.means.front()) * double(values.size());
        count += std::ssize(values);
    }
    anova.residualFreedom = count - std::ssize(groups);
    if (anova.residualFreedom == 0)
        return anova;
    anova.residualVariance = within / double(anova.residualFreedom);
    const double grandMean = anova.means.front() + total / double(count);
    double between = 0;
    for (std::size_t group = 0; group < groups.size(); ++group)
        between += double(anova.counts[group]) * std::pow(anova.means[group] - grandMean, 2);
    if (groups.size() > 1)
        anova.f = between / double(groups.size() - 1) / anova.residualVariance;
    anova.p = fTail(anova.f, double(groups.size() - 1), double(anova.residualFreedom));
    return anova;
}

std::vector<std::vector<std::string>> tukeyLetters(const Anova &anova, double alpha)
{
    const std::size_t count = anova.means.size();
    std::vector<std::vector<std::string>> letters(count);
    if (anova.residualFreedom == 0)
        return letters;
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t group) { return anova.means[group]; });

    const double q = studentisedRangeQuantile(1 - alpha, int(count), double(anova.residualFreedom));
    std::vector<Members> sets{Members(count, true)};
    for (std::size_t high = 0; high < count; ++high) {
        for (std::size_t low = high + 1; low < count; ++low) {
            const double shares =
                1 / double(anova.counts[order[high]]) + 1 / double(anova.counts[order[low]]);
            if (anova.means[order[high]] - anova.means[order[low]] >
                q * std::sqrt(anova.residualVariance / 2 * shares))
                separate(sets, high, low);
        }
    }
    std::ranges::sort(sets, std::greater());
    for (std::size_t set = 0; set < sets.size(); ++set) {
        for (std::size_t rank = 0; rank < count; ++rank) {
            if (sets[set][rank])
                letters[order[rank]].push_back(letterAt(set));
        }
    }
    return letters;
}

} // namespace latentlens
