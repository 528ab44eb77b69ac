#include "core/base/Text.h"
#include "core/diagnosis/Detector.h"
#include "core/diagnosis/Evidence.h"
#include "core/metrics/PairedShares.h"
#include "core/store/ConditionRuns.h"

#include <fmt/format.h>

namespace latentlens {
namespace {

constexpr double severeLoss = 0.15;
/// For the rank, a condition is taken to befall this share of the images.
constexpr double assumedIncidence = 0.05;

/// Of each condition that robustness has run, the strength that loses the most.
Detection detectFragility(Evidence &evidence, int set)
{
    std::map<std::string, std::pair<Condition, ConditionTally>> worst;
    for (const auto &[condition, predictions] : storedConditions(evidence.project, evidence.study, set)) {
        const ConditionTally tally =
            tallyCondition(evidence.table(set), predictions, evidence.study.classCount()).front();
        if (tally.loss() >= severeLoss &&
            pairedChange(tally.count, tally.fixed, std::ssize(tally.broken)).p < 0.001 &&
            !(worst[condition.name].second.loss() >= tally.loss()))
            worst[condition.name] = {condition, tally};
    }
    Detection found;
    for (const auto &[name, entry] : worst) {
        const auto &[condition, tally] = entry;
        found.problems.push_back(
            {.title = fmt::format("Under {}: {} right", condition.text(), percent(tally.accuracy())),
             .sentence = fmt::format(
                 "Under {} ({}), accuracy falls from {} to {}: {} that were right go wrong.",
                 condition.text(), condition.info().unit, percent(tally.accuracy() + tally.loss()),
                 percent(tally.accuracy()), counted(std::ssize(tally.broken), "sample")),
             .nextStep = "If your images can be like that, prevent it or train with it as an augmentation.",
             .explainedErrors = assumedIncidence * tally.loss() * double(tally.count),
             .rows = tally.broken,
             .condition = condition.text()});
    }
    return found;
}

} // namespace

Detector fragilityDetector()
{
    return {.code = "condition",
            .actionTitle = "See the changed images",
            .detect = detectFragility,
            .action = Detector::Action::Robustness,
            .needs = Detector::Needs::Errors,
            .isInstant = true,
            .countedAs = nullptr};
}

} // namespace latentlens
