#include "core/analyses/KeptResults.h"
#include "core/base/Json.h"
#include "core/base/Text.h"
#include "core/fuzzing/campaigns/Forecast.h"
#include "core/fuzzing/campaigns/FuzzArguments.h"
#include "core/fuzzing/campaigns/FuzzFlags.h"
#include "core/store/CampaignEdits.h"
#include "core/study/OpenedProject.h"

#include <fmt/format.h>

namespace latentlens {
namespace flags::campaigns {

const Option<std::string> set{
    {.name = "set", .label = "Campaign", .help = "The one to rename or delete.", .placeholder = "NAME"}};
const Option<std::string> rename{
    {.name = "rename", .label = "New name", .help = "Renames it, with its data set.", .placeholder = "NAME"}};
const Option<bool> remove{
    {.name = "delete", .label = "Delete", .help = "Deletes it, with its cases and its data set."}};
const Option<bool> force{
    {.name = "force", .label = "Force", .help = "Deletes it even if it holds verdicts, notes or tags."}};

} // namespace flags::campaigns

namespace {

void editCampaign(const Arguments &arguments, Project &project)
{
    const bool renames = arguments.has(flags::campaigns::rename);
    const bool deletes = arguments[flags::campaigns::remove];
    if (renames + deletes != arguments.has(flags::campaigns::set))
        throw Error(Error::Kind::Usage, {}, "--set goes with either --rename or --delete.",
                    "Give both, or neither for the list.");
    if (!renames && !deletes)
        return;
    const Campaign campaign = campaignNamed(project, arguments[flags::campaigns::set]);
    if (renames)
        return renameCampaign(project, campaign, std::string(trimmed(arguments[flags::campaigns::rename])));
    if (const std::string work = describeReviewWork(project, campaign);
        !work.empty() && !arguments[flags::campaigns::force])
        throw Error(Error::Kind::Usage, project.folder(),
                    fmt::format("The campaign \"{}\" holds {}, which would be lost.", campaign.name, work),
                    "Add --force to delete it all the same. review --out saves the verdicts.");
    deleteCampaign(project, campaign);
    // They would pass for the figures of a later campaign of that name.
    for (const char *verb : {"validate", "replay"}) {
        for (const KeptResult &kept : keptResults(project, verb)) {
            if (Json::parse(kept.run.record).at("inputs").contains(campaign.asInput().first))
                project.forgetRun(kept.run.key);
        }
    }
}

class CampaignsVerb : public Analysis
{
public:
    std::string name() const override { return "campaigns"; }
    std::string title() const override { return "Campaigns"; }
    std::string summary() const override { return "List, rename or delete a project's campaigns."; }

protected:
    Parameters ownParameters() const override
    {
        return {OpenedProject::parameter(), flags::campaigns::set, flags::campaigns::rename,
                flags::campaigns::remove, flags::campaigns::force};
    }

    Result compute(const Arguments &arguments, Context &context) const override
    {
        using enum ValueFormat;
        const std::shared_ptr project = Project::open(arguments.text("project"));
        context.checkpoint();
        editCampaign(arguments, *project);
        Table table{"Campaigns",
                    {{"Name"},
                     {"Scene"},
                     {"Criterion"},
                     {"State"},
                     {"Model calls", Count},
                     {"Cases", Count},
                     {"Kinds", Count},
                     {"New kinds in as long again", Count}}};
        Json list = Json::array();
        for (const Campaign &campaign : listCampaigns(*project)) {
            const std::string scene = argumentsOf(campaign)[flags::fuzz::scene];
            const std::string state = isRunning(campaign)   ? "running"
                                      : campaign.isFinished ? "finished"
                                                            : "stopped";
            const FailureKinds kinds = failureKindsOf(readCases(*project, campaign));
            table.rows.push_back({campaign.name, scene, campaign.criterion, state,
                                  double(campaign.candidates), double(campaign.caseCount), double(kinds.seen),
                                  std::round(kinds.expected)});
            list.push_back({{"name", campaign.name},
                            {"scene", scene},
                            {"criterion", campaign.criterion},
                            {"state", state},
                            {"candidates", campaign.candidates},
                            {"distinct_failures", campaign.caseCount},
                            {"kinds", kinds.json()}});
        }
        Result result{.json = jsonText({{"campaigns", list}})};
        if (list.empty())
            result.scalars.push_back({"Campaigns", "None. fuzz runs one."});
        else
            result.tables.push_back(std::move(table));
        return result;
    }
};

} // namespace

std::unique_ptr<Analysis> createCampaigns()
{
    return std::make_unique<CampaignsVerb>();
}

} // namespace latentlens
