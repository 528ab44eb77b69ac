#include "widgets/state/Snapshot.h"

#include "core/analyses/study/ScoreReport.h"

#include <algorithm>

namespace latentlens {

Snapshot::Snapshot(LoadedStudy loaded, Project *project, Progress &progress)
    : study(std::move(loaded))
    , isPartial(project == nullptr)
{
    for (const auto &table : study.tables)
        m_starts.push_back(m_starts.back() + table->size());
    ScoreSettings settings = scoreSettings(storedScoreArguments(study));
    if (study.training().predictions.empty())
        settings.centroids = CentroidRule::AllSamples;
    scores = scoreStudy(study, settings, progress);
    findings = study.findings;
    summaries = {overviewTable(study, scores)};
    if (isPartial)
        return;
    addScoresAtHand(scores, study, *project);
    findings.append_range(scoreFindings(study, scores));
    summaries.push_back(adequacyTable(study, scores));
    summaries.push_back(skippedTable(study, 10'000));
}

SampleRef Snapshot::sampleOf(int point) const
{
    const int set = int(std::ranges::upper_bound(m_starts, point) - m_starts.begin()) - 1;
    return {set, point - m_starts[set]};
}

std::vector<SampleRef> Snapshot::samplesOf(std::span<const int> points) const
{
    std::vector<SampleRef> samples(points.size());
    std::ranges::transform(points, samples.begin(), [&](int point) { return sampleOf(point); });
    return samples;
}

std::vector<int> Snapshot::pointsOf(std::span<const SampleRef> samples) const
{
    std::vector<int> points(samples.size());
    std::ranges::transform(samples, points.begin(), [&](SampleRef sample) { return pointOf(sample); });
    return points;
}

bool Snapshot::hasScore(std::string_view name) const
{
    return std::ranges::any_of(scores.sets, [&](const SetScores &set) { return !set.values(name).empty(); });
}

std::vector<float> Snapshot::pointScores(std::string_view name) const
{
    std::vector<float> values(size(), float(undefined));
    for (int set = 0; set < study.setCount(); ++set)
        std::ranges::copy(scores.sets[set].values(name), values.begin() + m_starts[set]);
    return values;
}

std::vector<int> Snapshot::translate(const Snapshot &from, std::span<const int> points) const
{
    if (hasSamePoints(from))
        return {points.begin(), points.end()};
    return pointsOf(study.find(from.study.idsOf(from.samplesOf(points))));
}

bool Snapshot::hasSameSpace(const Snapshot &other) const
{
    return hasSamePoints(other) && study.classNames == other.study.classNames &&
           scores.settings.centroids == other.scores.settings.centroids &&
           scores.settings.seed == other.scores.settings.seed;
}

} // namespace latentlens
