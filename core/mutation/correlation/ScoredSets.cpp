#include "core/mutation/correlation/ScoredSets.h"

#include "core/base/Random.h"
#include "core/metrics/algebra/ClassRows.h"
#include "core/store/Campaigns.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace latentlens {
namespace {

using Kind = ScoredSet::Kind;
using Samples = std::vector<SampleRef>;

constexpr int grades = 10;
/// A smaller graded set would add more noise than news.
constexpr std::size_t leastGradedSamples = 20;

Samples samplesOf(const LoadedStudy &study, int set)
{
    Samples samples(study.tables[set]->size());
    for (int row = 0; row < std::ssize(samples); ++row)
        samples[row] = {set, row};
    return samples;
}

Samples shuffled(Samples samples, RandomStream random)
{
    random.shuffle(std::span(samples));
    return samples;
}

std::span<const SampleRef> firstOf(const Samples &samples, double count)
{
    return std::span(samples).first(std::min(std::size_t(std::llround(count)), samples.size()));
}

bool isCampaign(const LoadedStudy &study, int set)
{
    return study.sets[set].format == campaignFormat;
}

/// The ordinary set that the hard ones are mixed into, or -1.
int baseSet(const LoadedStudy &study, std::span<const int> chosen)
{
    int base = -1;
    for (const int set : chosen) {
        if (!isCampaign(study, set) && (base < 0 || study.sets[set].name == "test"))
            base = set;
    }
    return base;
}

/// The corner cases, or where there are none, all that is not the base.
std::vector<int> hardSets(const LoadedStudy &study, std::span<const int> chosen, int base)
{
    const bool hasCampaigns = std::ranges::any_of(chosen, [&](int set) { return isCampaign(study, set); });
    std::vector<int> hard(std::from_range, chosen);
    std::erase_if(hard, [&](int set) { return set == base || (hasCampaigns && !isCampaign(study, set)); });
    return hard;
}

std::vector<ScoredSet> mixedSets(const LoadedStudy &study, int base, std::span<const int> hard,
                                 std::uint64_t seed)
{
    const Samples ordinary = shuffled(samplesOf(study, base), RandomStream(seed, 0));
    std::vector<ScoredSet> sets{{"mixed", Kind::PaperMix}};
    sets.front().samples.append_range(firstOf(ordinary, 0.3 * double(ordinary.size())));
    Samples pool;
    for (const int set : hard) {
        const Samples own = shuffled(samplesOf(study, set), RandomStream(seed, 2 + pool.size()));
        sets.front().samples.append_range(firstOf(own, 0.175 * double(own.size())));
        pool.append_range(own);
    }
    pool = shuffled(std::move(pool), RandomStream(seed, 1));
    const std::string what = isCampaign(study, hard.front()) ? "corner cases"
                             : hard.size() == 1              ? study.sets[hard.front()].name
                                                             : "other sets";
    for (int grade = 1; grade < grades; ++grade) {
        const double share = double(grade) / grades;
        const double size = std::min(double(pool.size()) / share, double(ordinary.size()) / (1 - share));
        ScoredSet &mix = sets.emplace_back(fmt::format("{}% {}", 100 * grade / grades, what), Kind::ByMixing);
        mix.samples.append_range(firstOf(ordinary, size * (1 - share)));
        mix.samples.append_range(firstOf(pool, size * share));
    }
    return sets;
}

std::vector<ScoredSet> setsBySeverity(const Project &project, const LoadedStudy &study,
                                      std::span<const int> chosen)
{
    std::map<int, Samples> bySeverity;
    for (const int set : chosen) {
        const std::optional<Campaign> campaign =
            isCampaign(study, set) ? findCampaign(project, study.sets[set].name) : std::nullopt;
        if (!campaign)
            continue;
        const std::vector<CornerCase> cases = readCases(project, *campaign).cases;
        for (int row = 0; row < std::min(int(cases.size()), study.tables[set]->size()); ++row)
            bySeverity[totalSeverity(cases[row].recipe)].push_back({set, row});
    }
    std::vector<ScoredSet> sets;
    sets.reserve(bySeverity.size());
    for (auto &[severity, samples] : bySeverity)
        sets.push_back({fmt::format("severity {}", severity), Kind::BySeverity, {}, std::move(samples)});
    return sets;
}

/// Each class is cut on its own, so that the sets differ in nothing but the distance.
std::vector<ScoredSet> setsByDistance(const LoadedStudy &study, int base, std::span<const float> distances)
{
    std::vector<ScoredSet> sets;
    sets.reserve(grades);
    for (int grade = 1; grade <= grades; ++grade)
        sets.push_back({fmt::format("correct, distance {}/{}", grade, grades), Kind::ByDistance});
    const SampleTable &table = *study.tables[base];
    const ClassRows classRows(table.labels, study.classCount());
    for (int label = 0; label < study.classCount(); ++label) {
        std::vector<std::int32_t> rows(std::from_range, classRows.of(label));
        std::erase_if(rows,
                      [&](int row) { return table.prediction(row) != label || std::isnan(distances[row]); });
        std::ranges::stable_sort(rows, {}, [&](int row) { return distances[row]; });
        for (std::size_t rank = 0; rank < rows.size(); ++rank)
            sets[(2 * rank + 1) * grades / (2 * rows.size())].samples.push_back({base, rows[rank]});
    }
    return sets;
}

} // namespace

std::string titleOf(ScoredSet::Kind kind)
{
    constexpr std::array titles{"Training",        "Data sets",   "The paper's mix",
                                "By mixing ratio", "By severity", "By distance"};
    return titles[int(kind)];
}

std::vector<ScoredSet> scoredSets(const Project &project, const LoadedStudy &study,
                                  std::span<const int> chosen, std::span<const std::vector<float>> distances,
                                  std::uint64_t seed)
{
    std::vector<ScoredSet> sets{{study.sets.front().name, Kind::Training, {0}, samplesOf(study, 0)}};
    for (const int set : chosen)
        sets.push_back({study.sets[set].name, Kind::Project, {set}, samplesOf(study, set)});

    const int base = baseSet(study, chosen);
    std::vector<ScoredSet> drawn;
    if (const std::vector hard = hardSets(study, chosen, base); base >= 0 && !hard.empty())
        drawn = mixedSets(study, base, hard, seed);
    drawn.append_range(setsBySeverity(project, study, chosen));
    if (base >= 0)
        drawn.append_range(setsByDistance(study, base, distances[base]));
    for (ScoredSet &set : drawn) {
        if (set.samples.size() < (set.isGraded() ? leastGradedSamples : 1))
            continue;
        std::set<int> sources;
        for (const SampleRef sample : set.samples)
            sources.insert(sample.set);
        set.sources.assign_range(sources);
        while (std::ranges::contains(sets, set.name, &ScoredSet::name))
            set.name += '*';
        sets.push_back(std::move(set));
    }
    return sets;
}

} // namespace latentlens
