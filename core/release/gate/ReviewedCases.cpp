#include "core/release/gate/ReviewedCases.h"

#include "core/analyses/CommonFlags.h"
#include "core/base/Error.h"
#include "core/extraction/Pipeline.h"
#include "core/fuzzing/campaigns/Replaying.h"
#include "core/store/Verdicts.h"

#include <fmt/format.h>

#include <set>

namespace latentlens {
namespace {

struct RealFailures
{
    CampaignCases data;
    std::vector<int> numbers;
    std::vector<std::uint64_t> hashes;
};

/// Each picture once, since a baseline is often a copy of the project.
std::vector<RealFailures> realFailuresOf(const Project &project, std::set<std::uint64_t> &seen,
                                         Progress &progress)
{
    std::vector<RealFailures> all;
    for (const Campaign &campaign : listCampaigns(project)) {
        verifyCampaignFiles(project, campaign);
        RealFailures failures{readCases(project, campaign)};
        const std::vector<Judgement> judgements = storedJudgements(project, failures.data.campaign);
        const CampaignImages images(failures.data.campaign);
        for (int number = 0; number < std::ssize(judgements); ++number) {
            progress.step("Reading the reviewed cases", number, std::ssize(judgements));
            if (judgements[number].verdict != CaseVerdict::RealFailure)
                continue;
            if (const std::uint64_t hash = hashPixels(images.cornerCase(number)); seen.insert(hash).second) {
                failures.numbers.push_back(number);
                failures.hashes.push_back(hash);
            }
        }
        if (!failures.numbers.empty())
            all.push_back(std::move(failures));
    }
    return all;
}

/// Nothing unless the study holds a prediction for each case, under the campaign's class names.
std::optional<std::vector<bool>> storedAnswers(const LoadedStudy &study, const RealFailures &failures)
{
    const Campaign &campaign = failures.data.campaign;
    const auto set = std::ranges::find(study.sets, campaign.name, &StudySet::name);
    if (set == study.sets.end())
        return std::nullopt;
    const SampleTable &table = *study.tables[set - study.sets.begin()];
    std::vector<bool> areRight;
    for (std::size_t index = 0; const int number : failures.numbers) {
        if (number >= table.size() || table.fingerprint(number) != failures.hashes[index++] ||
            table.prediction(number) == noClass ||
            study.className(table.labels[number]) != campaign.classNames[failures.data.cases[number].label])
            return std::nullopt;
        areRight.push_back(!table.isMisclassified(number));
    }
    return areRight;
}

std::vector<bool> answersOf(const Release &release, const RealFailures &failures, const Arguments &machine,
                            Context &context)
{
    if (std::optional stored = storedAnswers(release.study, failures))
        return std::move(*stored);
    if (release.study.model.empty())
        throw Error(Error::Kind::Usage, release.project->folder(),
                    "It holds ready-made vectors, so it cannot run the reviewed corner cases.",
                    "Analyse the images with their model, or take [corner-cases] out of the rules.");
    const ReplayModel model = openReplayModel({{"device", machine[flags::common::device]}}, release.study,
                                              failures.data.campaign, context);
    std::vector<bool> areRight;
    for (const Replayed &one : replayCases(failures.data, failures.numbers, model.network, context))
        areRight.push_back(one.output == model.outputOfClass[failures.data.cases[one.number].label]);
    return areRight;
}

} // namespace

ReviewedCases runReviewedCases(const Release &release, const Release *baseline, const Arguments &machine,
                               Context &context)
{
    std::set<std::uint64_t> seen;
    std::vector<RealFailures> all = realFailuresOf(*release.project, seen, context);
    if (baseline)
        all.append_range(realFailuresOf(*baseline->project, seen, context));
    ReviewedCases result;
    for (const RealFailures &failures : all) {
        const std::vector<bool> isRight = answersOf(release, failures, machine, context);
        const std::vector<bool> wasRight =
            baseline ? answersOf(*baseline, failures, machine, context) : isRight;
        for (std::size_t index = 0; index < isRight.size(); ++index) {
            ++result.count;
            result.failing += !isRight[index];
            result.rightInBaseline += wasRight[index];
            if (wasRight[index] && !isRight[index])
                result.regressions.push_back(
                    fmt::format("{}:{}", failures.data.campaign.name, failures.numbers[index]));
        }
    }
    return result;
}

} // namespace latentlens
