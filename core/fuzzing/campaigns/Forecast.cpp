#include "core/fuzzing/campaigns/Forecast.h"

#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/base/Timing.h"
#include "core/data/transforms/Fidelity.h"
#include "core/fuzzing/campaigns/FuzzArguments.h"
#include "core/fuzzing/engine/Classifier.h"
#include "core/study/Import.h"

#include <fmt/format.h>

namespace latentlens {

double measureCallsPerSecond(const Study &study, DeviceChoice device, Progress &progress)
{
    constexpr double leastSeconds = 0.3;
    const Classifier classifier(openStudyNetwork(study, device, progress));
    const ImageShape shape = study.preprocessing.shape;
    const Preprocessing::Margins crop = study.preprocessing.crop;
    const cv::Mat grey(shape.height + crop.top + crop.bottom, shape.width + crop.left + crop.right,
                       CV_8UC(shape.channels), cv::Scalar::all(128));
    std::int64_t calls = 0;
    // With what else a candidate costs, which on a small network is most of it.
    const auto runBatches = [&] {
        parallelFor(threadBudget(), 1, [&](std::int64_t, std::int64_t) {
            progress.checkpoint();
            std::vector<cv::Mat> images(candidatesPerIteration);
            for (cv::Mat &image : images) {
                image = applyStep(grey, {Transformation::Noise, 1});
                informationFidelity(image, grey);
            }
            classifier.classify(images);
        });
        calls += threadBudget() * candidatesPerIteration;
    };
    runBatches();
    calls = 0;
    const Stopwatch clock;
    while (clock.seconds() < leastSeconds)
        runBatches();
    return double(calls) / clock.seconds();
}

double likelySeconds(const Campaign &campaign, double callsPerSecond)
{
    const Arguments arguments = argumentsOf(campaign);
    const Budget budget = fuzzBudget(arguments);
    const Tally now = campaign.curve.empty() ? Tally() : campaign.curve.back();
    const auto left = [](auto limit, auto spent) {
        return limit > 0 ? std::max(0.0, double(limit - spent)) : undefined;
    };
    const double calls =
        std::fmin(left(budget.calls, now.candidates),
                  left(budget.iterations, now.iterations) * fuzzSettings(arguments).mostCandidates());
    return std::fmin(left(budget.seconds, now.seconds), calls / callsPerSecond);
}

std::string describeLikelyTime(double seconds)
{
    return std::isnan(seconds) ? "Unknown, since only its finds end it"
                               : "About " + roughDuration(std::max(seconds, 1.0));
}

FailureKinds failureKindsOf(const CampaignCases &data)
{
    constexpr int fewestCases = 20;
    std::map<std::tuple<int, int, Transformation>, int> counts;
    double inFirstHalf = 0;
    for (const CornerCase &found : data.cases) {
        ++counts[{found.label, found.prediction(), found.recipe.back().transformation}];
        inFirstHalf += 2 * found.iteration < data.campaign.iterations;
    }
    const auto seenTimes = [&](int times) {
        return double(std::ranges::count(counts, times, [](const auto &entry) { return entry.second; }));
    };
    FailureKinds kinds{int(counts.size()), int(seenTimes(1))};
    const auto cases = double(data.cases.size());
    if (cases < fewestCases || inFirstHalf == 0)
        return kinds;
    // The next doubling is taken to multiply the cases as the last one did, or else to double them.
    const double further = cases * std::min(cases / inFirstHalf - 1, 1.0);
    // Good and Toulmin's estimate, in the form of Chao and Jost that Böhme (2018) gives.
    const double once = kinds.seenOnce;
    const double unseen = (cases - 1) / cases * once * once / (2 * std::max(seenTimes(2), 1.0));
    kinds.expected = once > 0 ? unseen * (1 - std::pow(1 - once / (cases * unseen + once), further)) : 0;
    return kinds;
}

std::string FailureKinds::sentence() const
{
    std::string found = counted(seen, "kind") + " of failure.";
    if (std::isnan(expected))
        return found;
    return fmt::format("{} Fuzzing as long again would find {}.", found,
                       expected < 0.5 ? "hardly any more"
                                      : "about " + grouped(std::llround(expected)) + " more");
}

} // namespace latentlens
