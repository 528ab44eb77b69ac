#include "plugins/stability/setup/Trial.h"

#include "core/base/Error.h"
#include "core/base/Random.h"
#include "core/base/Text.h"
#include "core/metrics/algebra/ClassRows.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace latentlens::stability {
namespace {

constexpr std::int64_t mostItems = 1000;
constexpr std::int64_t mostTrialValues = 20'000'000;

} // namespace

bool Trial::Contest::isClearlyBetter() const
{
    const double deviations = (wins - losses) / std::sqrt(double(wins + losses));
    return wins >= 5 && deviations >= (wins >= 4 * losses ? 2 : 3);
}

bool Trial::Contest::isFarBetter() const
{
    return isClearlyBetter() && otherAccuracy - accuracy >= std::clamp((1 - accuracy) / 2, 0.08, 0.15);
}

std::string Trial::Contest::inWords(std::int64_t count) const
{
    return fmt::format("The model is right on {:.1f}% of {}, but on {:.1f}%", 100 * accuracy,
                       counted(count, "sample"), 100 * otherAccuracy);
}

Trial::Trial(const Samples &samples, const Ensemble &ensemble, Progress &progress)
{
    std::vector order = firstRows(samples.size());
    RandomStream(0).shuffle(std::span(order));
    std::int64_t values = 0;
    for (const std::int64_t sample : order) {
        if (std::ssize(m_items) == mostItems || values > mostTrialValues)
            break;
        progress.checkpoint();
        if (samples.label(sample) == noClass)
            continue;
        try {
            Item item{sample, samples.features(sample), samples.label(sample)};
            item.prediction = ensemble.predict(item.features);
            values += std::ssize(item.features);
            m_items.push_back(std::move(item));
        } catch (const Error &error) {
            // The verification lists such a sample.
            if (error.kind() != Error::Kind::Input && error.kind() != Error::Kind::Limit)
                throw;
        }
    }
}

double Trial::accuracy() const
{
    return against([](const Item &) { return false; }).accuracy;
}

Trial::Contest Trial::against(const std::function<bool(const Item &)> &isRight) const
{
    Contest contest;
    int right = 0;
    for (const Item &item : m_items) {
        const bool ours = item.prediction == item.label;
        const bool theirs = isRight(item);
        right += ours;
        contest.wins += theirs && !ours;
        contest.losses += ours && !theirs;
    }
    contest.accuracy = right / double(m_items.size());
    contest.otherAccuracy = (right + contest.wins - contest.losses) / double(m_items.size());
    return contest;
}

std::vector<int> Trial::likeliestOrder(int classes) const
{
    std::map<std::pair<int, int>, int> counts;
    for (const Item &item : m_items)
        ++counts[{item.label, item.prediction}];
    std::vector<std::pair<std::pair<int, int>, int>> pairs(counts.begin(), counts.end());
    std::ranges::stable_sort(pairs, std::greater(), [](const auto &entry) {
        return std::pair(entry.second, entry.first.first == entry.first.second);
    });
    std::vector<int> order(classes, noClass);
    std::vector<bool> isTaken(classes);
    const auto offer = [&](int label, int output) {
        if (order[label] == noClass && !isTaken[output]) {
            order[label] = output;
            isTaken[output] = true;
        }
    };
    for (const auto &[pair, count] : pairs)
        offer(pair.first, pair.second);
    for (int label = 0; label < classes; ++label)
        offer(label, label);
    for (int label = 0; label < classes; ++label) {
        for (int output = 0; order[label] == noClass; ++output)
            offer(label, output);
    }
    return order;
}

} // namespace latentlens::stability
