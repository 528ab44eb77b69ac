#include "core/base/Error.h"
#include "core/data/readers/CasePack.h"
#include "core/metrics/Proportion.h"
#include "core/release/gate/Gate.h"

#include <fmt/format.h>

namespace latentlens {
namespace {

/// The lower ends of the 95% intervals, so that a release as good as this one will seldom fail by chance.
std::string limitsOf(const Dispersion &figures)
{
    const auto line = [](const char *key, double value) {
        return std::isnan(value) ? "" : fmt::format("{} = {:.2f}\n", key, std::floor(100 * value) / 100);
    };
    const double accuracy =
        std::isnan(figures.accuracy)
            ? undefined
            : wilsonInterval(std::llround(figures.accuracy * double(figures.count)), figures.count).lower;
    return line("min-accuracy", accuracy) + line("min-lscd-ratio", std::min(figures.ratioLow, figures.ratio));
}

std::string rulesOf(const LoadedStudy &study, int set, const SetDispersion &dispersion)
{
    const std::string heading = "sets." + ruleKey(study.sets[set].name);
    const std::int64_t fewest = std::ranges::min(dispersion.perClass, {}, &Dispersion::count).count;
    std::string text =
        fmt::format("\n[{0}]\n{1}max-leaks = 0\nmax-skipped = 0\n\n[{0}.each-class]\nmin-count = {2}\n",
                    heading, limitsOf(dispersion.overall), std::max<std::int64_t>(fewest, 1));
    for (int label = 0; label < study.classCount(); ++label) {
        if (const std::string limits = limitsOf(dispersion.perClass[label]); !limits.empty())
            text += fmt::format("\n[{}.classes.{}]\n{}", heading, ruleKey(study.classNames[label]), limits);
    }
    return text;
}

} // namespace

std::string draftRules(const Release &release, Progress &progress)
{
    const LoadedStudy &study = release.study;
    const auto isCampaign = [](const StudySet &set) { return set.format == campaignFormat; };
    if (std::ranges::all_of(std::span(study.sets).subspan(1), isCampaign))
        throw Error(Error::Kind::Usage, {}, "The project has no test set, so a draft would pass any model.",
                    "Add one with analyze --test.");
    const StudyScores scores = scoreStudy(study, scoreSettings(storedScoreArguments(study)), progress);
    std::string text = "# Rules for latentlens check. The least accuracies and ratios are the lower ends of\n"
                       "# the 95% intervals of the project that they were drafted from.\n"
                       "\n"
                       "# For the corner cases that are reviewed as real failures, take out the # signs:\n"
                       "# [corner-cases]\n"
                       "# max-regressions = 0  # right in --baseline, and wrong now\n"
                       "# max-failing = 0.5    # the share that is still wrong\n"
                       "\n"
                       "[sets.train]\nmax-skipped = 0\n";
    for (int set = 1; set < study.setCount(); ++set) {
        if (!isCampaign(study.sets[set]))
            text += rulesOf(study, set, scores.sets[set].dispersion);
    }
    return text;
}

} // namespace latentlens
