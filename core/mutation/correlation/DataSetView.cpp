#include "core/mutation/correlation/DataSetView.h"

#include <algorithm>
#include <cmath>

namespace latentlens {
namespace {

using Kind = ScoredSet::Kind;

class Mean
{
public:
    void add(double value)
    {
        m_sum += std::isnan(value) ? 0 : value;
        m_count += !std::isnan(value);
    }
    double value() const { return m_count > 0 ? m_sum / double(m_count) : undefined; }

private:
    double m_sum = 0;
    std::int64_t m_count = 0;
};

/// Undefined for the sets of other kinds than the one given.
std::vector<double> columnOf(const DataSetView &view, double SetPoint::*member, std::optional<Kind> kind = {})
{
    std::vector<double> values;
    values.reserve(view.sets.size());
    for (const SetPoint &set : view.sets)
        values.push_back(set.kind == kind.value_or(set.kind) ? set.*member : undefined);
    return values;
}

void addStatistics(DataSetView &view)
{
    const std::vector lscd = columnOf(view, &SetPoint::lscd);
    const std::vector accuracy = columnOf(view, &SetPoint::accuracy);
    const std::vector mutationScores = columnOf(view, &SetPoint::mutationScore);
    view.pearson = pearson(lscd, mutationScores);
    view.spearman = spearman(lscd, mutationScores);
    view.accuracyFixed = partialCorrelation(lscd, mutationScores, accuracy);
    view.accuracyPearson = pearson(accuracy, mutationScores);
    for (const Kind kind : {Kind::ByMixing, Kind::BySeverity, Kind::ByDistance}) {
        if (std::ranges::contains(view.sets, kind, &SetPoint::kind))
            view.byKind.emplace_back(kind, pearson(columnOf(view, &SetPoint::lscd, kind), mutationScores));
    }

    view.line = fitLine(lscd, mutationScores);
    std::vector<int> groups;
    for (SetPoint &set : view.sets) {
        const double estimate = view.line.at(set.lscd);
        const double margin = view.line.predictionMargin(set.lscd);
        set.estimate = std::clamp(estimate, 0.0, 1.0);
        set.low = std::clamp(estimate - margin, 0.0, 1.0);
        set.high = std::clamp(estimate + margin, 0.0, 1.0);
        groups.push_back(set.kind > Kind::PaperMix ? -int(set.kind) : int(groups.size()));
    }
    view.heldOutError = heldOutError(lscd, mutationScores, groups);
    view.accuracyHeldOutError = heldOutError(accuracy, mutationScores, groups);
}

} // namespace

DataSetView viewByDataSet(const MutantScores &scores, std::span<const std::string> classNames,
                          PoolingRules rules)
{
    std::vector<const ScoredMutant *> mutants;
    for (const ScoredMutant &mutant : scores.mutants) {
        if (exclusionOf(mutant, scores, classNames, rules).empty())
            mutants.push_back(&mutant);
    }
    for (std::size_t set = 1; set < scores.sets.size(); ++set) {
        const auto lacksIt = [set](const ScoredMutant *mutant) { return mutant->sets[set].count == 0; };
        if (!std::ranges::all_of(mutants, lacksIt))
            std::erase_if(mutants, lacksIt);
    }

    DataSetView view{.mutantCount = std::ssize(mutants)};
    for (std::size_t set = 1; set < scores.sets.size(); ++set) {
        Mean mean;
        for (const ScoredMutant *mutant : mutants)
            mean.add(mutant->sets[set].mutationScore());
        const SetFigures &original = scores.original[set];
        view.sets.push_back({scores.sets[set].name, scores.sets[set].kind, original.count, original.lscd,
                             original.accuracy, mean.value()});
    }
    addStatistics(view);
    return view;
}

DataSetView viewByDataSet(const StudyPoints &points)
{
    const int lscd = points.scoreIndex("lscd");
    const int accuracy = points.scoreIndex("accuracy");
    DataSetView view{.sets = std::vector<SetPoint>(points.sets.size())};
    std::vector<std::array<Mean, 3>> means(points.sets.size());
    for (const StudyPoint &point : points.points) {
        view.mutantCount = std::max(view.mutantCount, ++view.sets[point.set].count);
        means[point.set][0].add(lscd < 0 ? undefined : point.scores[lscd]);
        means[point.set][1].add(accuracy < 0 ? undefined : point.scores[accuracy]);
        means[point.set][2].add(point.mutationScore);
    }
    for (std::size_t set = 0; set < means.size(); ++set)
        view.sets[set] = {points.sets[set],      Kind::Project,         view.sets[set].count,
                          means[set][0].value(), means[set][1].value(), means[set][2].value()};
    addStatistics(view);
    return view;
}

} // namespace latentlens
