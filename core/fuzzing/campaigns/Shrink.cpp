#include "core/analyses/Analysis.h"
#include "core/analyses/CommonFlags.h"
#include "core/base/Error.h"
#include "core/base/Json.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/fuzzing/campaigns/CampaignFlags.h"
#include "core/fuzzing/engine/Shrinker.h"
#include "core/metrics/algebra/ClassRows.h"
#include "core/metrics/algebra/Stage.h"
#include "core/store/Campaigns.h"
#include "core/study/Import.h"
#include "core/study/OpenedProject.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace latentlens {
namespace flags::shrink {

const Option<std::vector<std::string>> caseNumber{
    {.name = "case",
     .label = "Cases",
     .help = "A case's number. May be given several times. By default all are shrunk.",
     .placeholder = "N"}};

} // namespace flags::shrink

namespace {

constexpr std::size_t casesPerCommit = 512;
constexpr std::size_t mostRowsShown = 30;

std::vector<int> chosenCases(const Arguments &arguments, const Campaign &campaign)
{
    std::set<int> numbers;
    for (const std::string &text : arguments[flags::shrink::caseNumber]) {
        const std::int64_t number = parseInteger(text).value_or(-1);
        if (number < 0 || number >= campaign.caseCount)
            throw Error(Error::Kind::Usage, {},
                        fmt::format("\"{}\" has no case \"{}\".", campaign.name, text),
                        fmt::format("It has {}, numbered from 0.", counted(campaign.caseCount, "case")));
        numbers.insert(int(number));
    }
    return numbers.empty() ? firstRows(campaign.caseCount) : std::vector(numbers.begin(), numbers.end());
}

void shrinkCases(CampaignCases &stored, std::span<const int> numbers, Project &project, DeviceChoice device,
                 Progress &progress)
{
    const Study study = project.study();
    if (study.modelHash != stored.campaign.modelHash)
        throw Error(
            Error::Kind::Usage, project.folder(),
            fmt::format("The project's model is no longer the one that \"{}\" ran on.", stored.campaign.name),
            "Analyse that model again, or see with replay what this one makes of the cases.");
    if (study.sets.front().tableKey != stored.campaign.space)
        throw Error(
            Error::Kind::Usage, project.folder(),
            fmt::format("The project's preprocessing, layer or training set has changed since \"{}\" ran.",
                        stored.campaign.name),
            "Analyse with its settings again, or see with replay what these make of the cases.");
    const Classifier classifier(openStudyNetwork(study, device, progress));
    const CampaignImages images(stored.campaign);
    Stage stage(progress, "Shrinking", std::ssize(numbers));
    for (std::size_t first = 0; first < numbers.size(); first += casesPerCommit) {
        const std::span part = numbers.subspan(first, std::min(casesPerCommit, numbers.size() - first));
        std::vector<std::optional<Variant>> variants(part.size());
        parallelFor(std::ssize(part), 1, [&](std::int64_t index, std::int64_t) {
            const CornerCase &found = stored.cases[part[index]];
            variants[index] = shrink(images.original(found.original), found, classifier);
            stage.advance(1);
        });
        std::map<int, Variant> shrunk;
        for (std::size_t index = 0; index < part.size(); ++index) {
            if (const std::optional<Variant> &variant = variants[index])
                shrunk[part[index]] = *variant;
        }
        storeShrunk(project, stored.campaign, shrunk);
        stored.shrunk.merge(shrunk);
    }
}

Json describe(const Variant &variant)
{
    return {{"recipe", recipeText(variant.recipe)},
            {"severity", totalSeverity(variant.recipe)},
            {"ssim", variant.similarity}};
}

Result report(const CampaignCases &stored, std::span<const int> numbers)
{
    Table table{numbers.size() > mostRowsShown ? "The first cases" : "Cases",
                {{"Case"},
                 {"Recipe"},
                 {"SSIM", ValueFormat::Number},
                 {"Mildest recipe"},
                 {"Its SSIM", ValueFormat::Number}}};
    Json cases = Json::array();
    int milder = 0;
    std::array<double, 2> severities{};
    std::array<double, 2> similarities{};
    for (const int number : numbers) {
        if (!stored.shrunk.contains(number))
            continue;
        const Variant &before = stored.cases[number];
        const Variant &after = stored.shrunk.at(number);
        milder += after.recipe != before.recipe;
        severities = {severities[0] + totalSeverity(before.recipe),
                      severities[1] + totalSeverity(after.recipe)};
        similarities = {similarities[0] + before.similarity, similarities[1] + after.similarity};
        cases.push_back({{"case", number}, {"found", describe(before)}, {"shrunk", describe(after)}});
        if (table.rows.size() < mostRowsShown)
            table.rows.push_back({std::to_string(number), describeRecipe(before.recipe),
                                  double(before.similarity), describeRecipe(after.recipe),
                                  double(after.similarity)});
    }
    const auto count = double(cases.size());
    const std::size_t passing = numbers.size() - cases.size();
    return {{{"Cases", double(numbers.size()), ValueFormat::Count},
             {"Made milder", double(milder), ValueFormat::Count},
             {"No longer failing", double(passing), ValueFormat::Count},
             {"Mean total severity, as found", severities[0] / count, ValueFormat::Number},
             {"Mean total severity, shrunk", severities[1] / count, ValueFormat::Number},
             {"Mean SSIM, as found", similarities[0] / count, ValueFormat::Number},
             {"Mean SSIM, shrunk", similarities[1] / count, ValueFormat::Number}},
            {table},
            jsonText({{"count", numbers.size()},
                      {"milder", milder},
                      {"no_longer_failing", passing},
                      {"cases", cases}})};
}

class Shrink : public Analysis
{
public:
    std::string name() const override { return "shrink"; }
    std::string title() const override { return "Shrink"; }
    std::string summary() const override
    {
        return "Find the mildest change that still makes a corner case fail.";
    }

protected:
    Parameters ownParameters() const override
    {
        return {OpenedProject::parameter(), flags::campaign::set, flags::shrink::caseNumber};
    }

    Result compute(const Arguments &arguments, Context &context) const override
    {
        const std::shared_ptr project = Project::open(arguments[flags::common::project]);
        CampaignCases stored = readCases(*project, campaignNamed(*project, arguments[flags::campaign::set]));
        const std::vector numbers = chosenCases(arguments, stored.campaign);
        std::vector fresh = numbers;
        std::erase_if(fresh, [&](int number) { return stored.shrunk.contains(number); });
        if (!fresh.empty())
            shrinkCases(stored, fresh, *project, parseDevice(arguments[flags::common::device]), context);
        return report(stored, numbers);
    }
};

} // namespace

std::unique_ptr<Analysis> createShrink()
{
    return std::make_unique<Shrink>();
}

} // namespace latentlens
