#include "core/metrics/Prioritisation.h"

#include "core/base/Parallel.h"

#include <algorithm>
#include <cmath>

namespace latentlens {
namespace {

using Logits = std::span<const float>;

template <typename Score>
std::vector<float> scoreRows(const RowsView &logits, const Score &score)
{
    std::vector<float> scores(logits.rows(), float(undefined));
    parallelFor(logits.cols() > 0 ? logits.rows() : 0, 8192, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t row = begin; row < end; ++row)
            scores[row] = float(score(Logits(logits.row(row).data(), logits.cols())));
    });
    return scores;
}

std::int64_t bestOf(Logits logits)
{
    return std::ranges::max_element(logits) - logits.begin();
}

double leadOf(Logits logits)
{
    if (logits.size() < 2)
        return undefined;
    const std::int64_t chosen = bestOf(logits);
    float other = -HUGE_VALF;
    for (std::int64_t i = 0; i < std::ssize(logits); ++i)
        other = i == chosen ? other : std::max(other, logits[i]);
    return double(logits[chosen]) - other;
}

/// With the best class's weight as 1 and the others' summing to s, the impurity is (2s + s^2 - their squares)
/// / (1 + s)^2. That keeps confident inputs in order, where 1 - p^2 would round them all to 0.
double impurityOf(Logits logits)
{
    const std::int64_t best = bestOf(logits);
    double sum = 0;
    double squares = 0;
    for (std::int64_t i = 0; i < std::ssize(logits); ++i) {
        const double weight = i == best ? 0 : std::exp(double(logits[i]) - logits[best]);
        sum += weight;
        squares += weight * weight;
    }
    return (2 * sum + sum * sum - squares) / ((1 + sum) * (1 + sum));
}

} // namespace

std::vector<float> deepGini(const RowsView &logits)
{
    return scoreRows(logits, impurityOf);
}

std::vector<float> predictionLeads(const RowsView &logits)
{
    return scoreRows(logits, leadOf);
}

std::vector<std::int32_t> testOrder(std::span<const float> scores, TestFirst first)
{
    std::vector<std::pair<float, std::int32_t>> keyed;
    std::vector<std::int32_t> unscored;
    for (std::int32_t row = 0; row < std::ssize(scores); ++row) {
        if (std::isnan(scores[row]))
            unscored.push_back(row);
        else
            keyed.emplace_back(first == TestFirst::Highest ? -scores[row] : scores[row], row);
    }
    std::ranges::sort(keyed);
    std::vector<std::int32_t> order;
    order.reserve(scores.size());
    for (const auto &[score, row] : keyed)
        order.push_back(row);
    order.append_range(unscored);
    return order;
}

double apfd(std::span<const std::int32_t> order, std::span<const int> labels,
            std::span<const int> predictions)
{
    if (labels.empty() || predictions.empty())
        return undefined;
    double count = 0;
    double errors = 0;
    double rankSum = 0;
    for (const std::int32_t row : order) {
        if (labels[row] == noClass || predictions[row] == noClass)
            continue;
        ++count;
        if (labels[row] != predictions[row]) {
            ++errors;
            rankSum += count;
        }
    }
    return errors > 0 && errors < count ? 1 - rankSum / (errors * count) + 1 / (2 * count) : undefined;
}

} // namespace latentlens
