#include "core/mutation/correlation/StudyPoints.h"

#include "core/metrics/Correlation.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens {
namespace {

/// The score -1 is the mutation score.
double valueOf(const StudyPoint &point, int score)
{
    return score < 0 ? point.mutationScore : point.scores[score];
}

/// Gives a reason to each point past the fences that has none yet.
void markOutliers(const StudyPoints &points, int score, std::vector<std::string> &reasons)
{
    std::vector<std::vector<double>> values(points.sets.size());
    for (const StudyPoint &point : points.points)
        values[point.set].push_back(valueOf(point, score));
    std::vector<std::pair<double, double>> fences;
    for (const std::vector<double> &ofSet : values) {
        const double low = quantile(ofSet, 0.2);
        const double high = quantile(ofSet, 0.8);
        fences.emplace_back(low - 1.5 * (high - low), high + 1.5 * (high - low));
    }
    for (std::size_t index = 0; index < reasons.size(); ++index) {
        const double value = valueOf(points.points[index], score);
        const auto [low, high] = fences[points.points[index].set];
        if (reasons[index].empty() && (value < low || value > high))
            reasons[index] = fmt::format("Outlier: {} is {:.4g}, outside {:.4g} to {:.4g}.",
                                         score < 0 ? "the mutation score" : scoreTitle(points.scores[score]),
                                         value, low, high);
    }
}

} // namespace

int StudyPoints::scoreIndex(std::string_view name) const
{
    const auto found = std::ranges::find(scores, name);
    return found == scores.end() ? -1 : int(found - scores.begin());
}

std::string scoreTitle(const std::string &name)
{
    static const std::map<std::string, std::string> titles{
        {"lscd", "LSCD"}, {"lscd_ratio", "LSCD ratio"}, {"dsc", "DSC"}, {"accuracy", "Accuracy"}};
    return titles.contains(name) ? titles.at(name) : name;
}

std::string exclusionOf(const ScoredMutant &mutant, const MutantScores &scores,
                        std::span<const std::string> classNames, PoolingRules rules)
{
    if (!mutant.problem.empty() || !rules.dropsLostClass)
        return mutant.problem;
    for (std::size_t label = 0; label < classNames.size(); ++label) {
        if (mutant.sets.front().perClass[label].accuracy == 0 &&
            scores.original.front().perClass[label].accuracy > 0)
            return fmt::format("It gets no training sample of \"{}\" right.", classNames[label]);
    }
    return {};
}

StudyPoints pointsOf(const MutantScores &scores, std::span<const std::string> classNames, PoolingRules rules)
{
    using Kind = ScoredSet::Kind;
    StudyPoints result{.scores = {"lscd", "lscd_ratio", "dsc", "accuracy"}};
    // The pooled sets follow the training set without a gap.
    for (const ScoredSet &set : scores.sets) {
        if (set.kind == Kind::Project || (set.kind == Kind::PaperMix && rules.poolsMix))
            result.sets.push_back(set.name);
    }
    for (int index = 0; index < std::ssize(scores.mutants); ++index) {
        const ScoredMutant &scored = scores.mutants[index];
        const std::string title = scored.mutant.title();
        if (std::string reason = exclusionOf(scored, scores, classNames, rules); !reason.empty()) {
            result.leftOut.push_back({title, {}, std::move(reason)});
            continue;
        }
        for (int set = 0; set < std::ssize(result.sets); ++set) {
            const SetFigures &figures = scored.sets[set + 1];
            if (figures.count == 0)
                result.leftOut.push_back({title, result.sets[set], "It has not been run on this set."});
            else
                result.points.push_back({set,
                                         index,
                                         title,
                                         scored.mutant.fault,
                                         figures.mutationScore(),
                                         {figures.lscd, figures.lscdRatio, figures.dsc, figures.accuracy},
                                         figures.dscByBuckets});
        }
    }
    return result;
}

void dropOutliers(StudyPoints &points)
{
    std::vector<std::string> reasons(points.points.size());
    for (int score = -1; score < std::ssize(points.scores); ++score) {
        // The authors have no ratio, so it must not drop more than their rule does.
        if (score < 0 || points.scores[score] != "lscd_ratio")
            markOutliers(points, score, reasons);
    }
    std::vector<StudyPoint> kept;
    for (std::size_t index = 0; index < reasons.size(); ++index) {
        StudyPoint &point = points.points[index];
        if (reasons[index].empty())
            kept.push_back(std::move(point));
        else
            points.leftOut.push_back({point.name, points.sets[point.set], reasons[index]});
    }
    points.points = std::move(kept);
}

} // namespace latentlens
