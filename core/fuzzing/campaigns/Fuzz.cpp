#include "core/analyses/Analysis.h"
#include "core/base/Json.h"
#include "core/base/Text.h"
#include "core/base/Timing.h"
#include "core/fuzzing/campaigns/CampaignResult.h"
#include "core/fuzzing/campaigns/CampaignRun.h"
#include "core/fuzzing/campaigns/Forecast.h"
#include "core/fuzzing/campaigns/FuzzArguments.h"
#include "core/fuzzing/campaigns/FuzzFlags.h"
#include "core/fuzzing/campaigns/FuzzInputs.h"
#include "core/study/OpenedProject.h"

namespace latentlens {
namespace {

SetDispersion dispersionOf(const FinishedCampaign &finished, LoadedStudy study)
{
    if (finished.table->size() == 0)
        return {.perClass = std::vector<Dispersion>(study.classCount())};
    study.sets = {study.sets.front(), {finished.campaign.name}};
    study.tables = {study.tables.front(), finished.table};
    return scoreStudy(study, scoreSettings(storedScoreArguments(study)), Progress::none())
        .sets.back()
        .dispersion;
}

Result dryRun(const Campaign &campaign, const OpenedProject &opened, Progress &progress)
{
    const Arguments arguments = argumentsOf(campaign);
    const std::size_t seeds =
        chooseSeeds(arguments, opened.study, *opened.project, opened.device, progress).size();
    const double pace = measureCallsPerSecond(opened.study, opened.device, progress);
    const double seconds = likelySeconds(campaign, pace);
    return {.scalars = {{"Campaign", campaign.name},
                        {"Scene", arguments[flags::fuzz::scene]},
                        {"Seeds", double(seeds), ValueFormat::Count},
                        {"Model calls a second", std::round(pace), ValueFormat::Count},
                        {"Likely time", describeLikelyTime(seconds)}},
            .json = jsonText({{"name", campaign.name},
                              {"scene", arguments[flags::fuzz::scene]},
                              {"seeds", seeds},
                              {"calls_per_second", pace},
                              {"likely_seconds", seconds}})};
}

class Fuzz : public Analysis
{
public:
    std::string name() const override { return "fuzz"; }
    std::string title() const override { return "Fuzz campaign"; }
    std::string summary() const override
    {
        return "Change correctly classified images until the model fails.";
    }

protected:
    Parameters ownParameters() const override
    {
        Parameters all{OpenedProject::parameter()};
        all.append_range(fuzzParameters());
        return all;
    }

    Result compute(const Arguments &arguments, Context &context) const override
    {
        const Stopwatch clock;
        const OpenedProject opened(arguments, context);
        const Campaign planned = campaignFor(arguments, *opened.project, opened.study);
        if (arguments[flags::fuzz::dryRun])
            return dryRun(planned, opened, context);
        const FinishedCampaign finished =
            runCampaign(planned, *opened.project, opened.study, opened.device, context);
        const FailureKinds kinds = failureKindsOf(readCases(*opened.project, finished.campaign));
        const Arguments settled = argumentsOf(finished.campaign);
        const Campaign &campaign = finished.campaign;
        const Tally &tally = campaign.curve.back();
        const SetDispersion dispersion = dispersionOf(finished, opened.study);

        Table table{"Distinct failures by true class",
                    {{"Class"},
                     {"Cases", ValueFormat::Count},
                     {"LSCD", ValueFormat::Number},
                     {"Ratio", ValueFormat::Number}}};
        Json classes = Json::array();
        for (int index = 0; const Dispersion &ofClass : dispersion.perClass) {
            const std::string &className = opened.study.classNames[index++];
            classes.push_back({{"class", className},
                               {"count", ofClass.count},
                               {"lscd", ofClass.lscd},
                               {"lscd_ratio", ofClass.ratio}});
            if (ofClass.count > 0)
                table.rows.push_back({className, double(ofClass.count), ofClass.lscd, ofClass.ratio});
        }
        Result result = campaignResult(campaign);
        result.scalars.push_back(
            {"LSCD over the training set's", dispersion.overall.ratio, ValueFormat::Number});
        result.scalars.push_back({"Seeds", double(finished.seedCount), ValueFormat::Count});
        result.scalars.push_back({"Scene", settled[flags::fuzz::scene]});
        result.scalars.push_back({"Outlook", kinds.sentence()});
        if (!table.rows.empty())
            result.tables.push_back(std::move(table));
        result.json = jsonText({{"name", campaign.name},
                                {"criterion", campaign.criterion},
                                {"scene", settled[flags::fuzz::scene]},
                                {"min_fidelity", settled[flags::fuzz::minFidelity]},
                                {"seeds", finished.seedCount},
                                {"iterations", tally.iterations},
                                {"candidates", tally.candidates},
                                {"corner_cases", tally.failures},
                                {"distinct_failures", tally.cases},
                                {"kinds", kinds.json()},
                                {"coverage", tally.coverage},
                                {"coverage_of", lowerCase(coverageSubject(campaign))},
                                {"lscd", dispersion.overall.lscd},
                                {"lscd_ratio", dispersion.overall.ratio},
                                {"per_class", classes},
                                {"seconds", {{"total", clock.seconds()}, {"fuzzing", tally.seconds}}}});
        return result;
    }
};

} // namespace

std::unique_ptr<Analysis> createFuzz()
{
    return std::make_unique<Fuzz>();
}

} // namespace latentlens
