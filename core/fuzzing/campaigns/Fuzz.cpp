#include "core/analyses/Analysis.h"
#include "core/base/Json.h"
#include "core/base/Text.h"
#include "core/base/Timing.h"
#include "core/fuzzing/campaigns/CampaignResult.h"
#include "core/fuzzing/campaigns/CampaignRun.h"
#include "core/fuzzing/campaigns/FuzzArguments.h"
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

class Fuzz : public Analysis
{
public:
    std::string name() const override { return "fuzz"; }
    std::string title() const override { return "Fuzz campaign"; }
    std::string summary() const override
    {
        return "Corrupt correctly classified images until the model fails.";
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
        const FinishedCampaign finished = runCampaign(campaignFor(arguments, *opened.project, opened.study),
                                                      *opened.project, opened.study, opened.device, context);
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
        if (!table.rows.empty())
            result.tables.push_back(std::move(table));
        result.json = jsonText({{"name", campaign.name},
                                {"criterion", campaign.criterion},
                                {"seeds", finished.seedCount},
                                {"iterations", tally.iterations},
                                {"candidates", tally.candidates},
                                {"corner_cases", tally.failures},
                                {"distinct_failures", tally.cases},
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
