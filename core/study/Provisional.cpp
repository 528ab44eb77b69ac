#include "core/study/Provisional.h"

#include "core/base/Text.h"
#include "core/metrics/Summaries.h"

#include <fmt/format.h>

#include <ranges>

namespace latentlens {

std::vector<std::vector<int>> provisionalParts(const ImportPlan &plan, Progress &progress)
{
    constexpr std::int64_t smallestPart = 1000;
    // By sizes and not by the clock, so that the batches repeat.
    constexpr std::int64_t fewestValuesToRun = 100'000'000;
    const MappedSet &training = plan.sets.front();
    const std::int64_t size = training.dataset->size();
    const std::int64_t first = std::max({smallestPart, size / 32, 10 * std::ssize(training.classOfLabel)});
    const auto isLong = [&](std::int64_t images) {
        return images >= 4 * first && images * plan.network.preprocessing.shape.values() >= fewestValuesToRun;
    };
    if (!plan.known || !isLong(size) ||
        std::ranges::none_of(std::views::iota(0UZ, plan.sets.size()),
                             [&](std::size_t set) { return comesEarly(plan, set); }) ||
        !isLong(std::ssize(
            plan.known->unknownSamples(dynamic_cast<const ImageDataset &>(*training.dataset), progress))))
        return {};
    std::vector<int> labels(size);
    for (int sample = 0; int &label : labels)
        label = training.dataset->label(sample++);
    const std::vector order = stratifiedOrder(labels, 0);
    std::vector<std::vector<int>> parts{{order.begin(), order.begin() + first}};
    if (size / 4 >= 4 * first)
        parts.emplace_back(order.begin(), order.begin() + size / 4);
    return parts;
}

bool comesEarly(const ImportPlan &plan, std::size_t set)
{
    return set > 0 && plan.sets[set].dataset->size() <= plan.sets.front().dataset->size() / 2;
}

bool isWorthShowing(const ImportPlan &plan, std::int64_t trainingImages, double seconds)
{
    constexpr double rowsDiagnosedInASecond = 10'000;
    std::int64_t rows = trainingImages;
    for (std::size_t set = 0; set < plan.sets.size(); ++set)
        rows += comesEarly(plan, set) ? plan.sets[set].dataset->size() : 0;
    const double secondsToDiagnose = double(rows) / rowsDiagnosedInASecond;
    const double secondsLeft =
        seconds * double(plan.sets.front().dataset->size() - trainingImages) / double(trainingImages);
    return secondsToDiagnose < 1 || 5 * secondsToDiagnose < secondsLeft;
}

Diagnosis diagnoseProvisionally(const LoadedStudy &study, const StudyScores &scores, DeviceChoice device,
                                Progress &progress)
{
    return diagnoseStudy(study, scores, *Project::temporary(), device, progress, {.mayLoadModel = false});
}

void showProvisional(const LoadedStudy &study, std::int64_t trainingSize, DeviceChoice device,
                     Context &context)
{
    constexpr int mostTold = 5;
    if (context.wantsPartialResults())
        return context.publish(study);
    ScoreSettings settings = scoreSettings(storedScoreArguments(study));
    if (study.training().predictions.empty())
        settings.centroids = CentroidRule::AllSamples;
    const Diagnosis diagnosis =
        diagnoseProvisionally(study, scoreStudy(study, settings, context), device, context);
    context.note({Finding::Severity::Note, "provisional",
                  fmt::format("Provisional, from {} of the {} images of {}: {}.",
                              grouped(study.training().size()), grouped(trainingSize),
                              study.sets.front().name, counted(std::ssize(diagnosis.problems), "problem"))});
    for (const Problem &problem : diagnosis.problems | std::views::take(mostTold))
        context.note({Finding::Severity::Note, "provisional",
                      fmt::format("Provisional, {}: {}", study.sets[problem.set].name, problem.sentence)});
}

} // namespace latentlens
