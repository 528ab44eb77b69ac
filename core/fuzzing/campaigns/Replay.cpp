#include "core/analyses/Analysis.h"
#include "core/analyses/CommonFlags.h"
#include "core/analyses/InputArguments.h"
#include "core/analyses/InputFlags.h"
#include "core/base/Error.h"
#include "core/base/Json.h"
#include "core/base/Text.h"
#include "core/fuzzing/campaigns/CampaignFlags.h"
#include "core/fuzzing/campaigns/RejectedCases.h"
#include "core/fuzzing/campaigns/ReplayFlags.h"
#include "core/fuzzing/campaigns/Replaying.h"
#include "core/study/OpenedProject.h"

#include <fmt/format.h>

namespace latentlens {
namespace {

constexpr std::size_t mostPictures = 48;

struct Counts
{
    int cases = 0;
    int failing = 0;
    int samePrediction = 0;
    int identical = 0;
    int originalFails = 0;

    double share() const { return cases > 0 ? double(failing) / cases : undefined; }
};

std::vector<int> casesToRun(const CampaignCases &stored, const Project &project, bool takesAll)
{
    const std::vector<bool> rejected = rejectedCases(project, stored);
    std::vector<int> numbers;
    for (int number = 0; number < std::ssize(stored.cases); ++number) {
        if (takesAll || !rejected[number])
            numbers.push_back(number);
    }
    if (numbers.empty())
        throw Error(Error::Kind::Usage, project.folder(),
                    fmt::format("\"{}\" has no case to replay.", stored.campaign.name),
                    stored.cases.empty()
                        ? "Let it run for longer, with fuzz --resume and a larger budget."
                        : "All are judged invalid or wrongly labelled. Add --all to run them.");
    return numbers;
}

class ReplayReport
{
public:
    ReplayReport(const CampaignCases &stored, const ReplayModel &model, std::span<const Replayed> replayed)
        : m_stored(stored)
        , m_model(model)
        , m_byClass(stored.campaign.classNames.size())
    {
        for (const Replayed &one : replayed) {
            const CornerCase &found = stored.cases[one.number];
            const int wanted = model.outputOfClass[found.label];
            for (Counts *counts : {&m_all, &m_byClass[found.label]}) {
                ++counts->cases;
                counts->failing += one.output != wanted;
                counts->samePrediction += one.output == model.outputOfClass[found.prediction()];
                counts->identical += one.isIdentical;
                counts->originalFails += one.originalsOutput != wanted;
            }
            if (one.output != wanted)
                m_failing.push_back(one);
        }
    }

    const Counts &all() const { return m_all; }

    Result result() const
    {
        const std::int64_t leftOut = std::ssize(m_stored.cases) - m_all.cases;
        const auto count = [](const char *label, std::int64_t value) {
            return Scalar{label, double(value), ValueFormat::Count};
        };
        Table table{"By true class",
                    {{"Class"},
                     {"Cases", ValueFormat::Count},
                     {"Still failing", ValueFormat::Count},
                     {"Share", ValueFormat::Share}}};
        Json classes = Json::array();
        for (std::size_t index = 0; const Counts &counts : m_byClass) {
            const std::string &name = m_stored.campaign.classNames[index++];
            classes.push_back({{"class", name}, {"count", counts.cases}, {"still_failing", counts.failing}});
            if (counts.cases > 0)
                table.rows.push_back({name, double(counts.cases), double(counts.failing), counts.share()});
        }
        Json failing = Json::array();
        for (const Replayed &one : m_failing)
            failing.push_back(one.number);
        return {.scalars = {count("Cases", m_all.cases),
                            count("Rebuilt to the same bytes", m_all.identical),
                            count("Still failing", m_all.failing),
                            {"Share still failing", m_all.share(), ValueFormat::Share},
                            count("With the same wrong class", m_all.samePrediction),
                            count("Now right", m_all.cases - m_all.failing),
                            count("With an original that fails", m_all.originalFails),
                            count("Left out as invalid or wrongly labelled", leftOut)},
                .tables = {table},
                .json = jsonText({{"count", m_all.cases},
                                  {"identical", m_all.identical},
                                  {"still_failing", m_all.failing},
                                  {"failure_share", m_all.share()},
                                  {"same_prediction", m_all.samePrediction},
                                  {"fixed", m_all.cases - m_all.failing},
                                  {"original_fails", m_all.originalFails},
                                  {"left_out", leftOut},
                                  {"per_class", classes},
                                  {"failing_cases", failing}}),
                .imageSets = m_failing.empty() ? std::vector<ImageSet>() : std::vector{pictures()},
                .inputHashes = {{"model", m_model.hash}, m_stored.campaign.asInput()}};
    }

private:
    ImageSet pictures() const
    {
        const auto similarity = [&](const Replayed &one) { return m_stored.cases[one.number].similarity; };
        std::vector<Replayed> shown(std::min(mostPictures, m_failing.size()));
        std::ranges::partial_sort_copy(m_failing, shown, std::greater(), similarity, similarity);
        const CampaignImages images(m_stored.campaign);
        ImageSet set{"Still failing, and most like their originals"};
        for (const Replayed &one : shown) {
            const CornerCase &found = m_stored.cases[one.number];
            set.entries.push_back(
                {{images.original(found.original), images.cornerCase(one.number)},
                 fmt::format("{} as {}\n{}", m_stored.campaign.classNames[found.label],
                             one.output == noClass ? "no class" : m_model.classNames[one.output],
                             describeRecipe(found.recipe))});
        }
        return set;
    }

    const CampaignCases &m_stored;
    const ReplayModel &m_model;
    Counts m_all;
    std::vector<Counts> m_byClass;
    std::vector<Replayed> m_failing;
};

class Replay : public Analysis
{
public:
    std::string name() const override { return "replay"; }
    std::string title() const override { return "Replay"; }
    std::string summary() const override
    {
        return "Rebuild a campaign's cases, and run them on this or another model.";
    }
    bool keepsResult() const override { return true; }

protected:
    Parameters ownParameters() const override
    {
        Parameters all{OpenedProject::parameter(), flags::campaign::set,  flags::replay::model,
                       flags::replay::output,      flags::input::pooling, flags::input::alignCorners,
                       flags::replay::maxFailing,  flags::replay::all};
        all.append_range(preprocessingParameters());
        return all;
    }

    Result compute(const Arguments &arguments, Context &context) const override
    {
        const std::shared_ptr project = Project::open(arguments[flags::common::project]);
        const CampaignCases stored =
            readCases(*project, campaignNamed(*project, arguments[flags::campaign::set]));
        verifyCampaignFiles(*project, stored.campaign);
        const std::vector numbers = casesToRun(stored, *project, arguments[flags::replay::all]);
        const ReplayModel model = openReplayModel(arguments, project->study(), stored.campaign, context);
        const ReplayReport report(stored, model, replayCases(stored, numbers, model.network, context));
        if (const int differing = report.all().cases - report.all().identical; differing > 0)
            context.note({Finding::Severity::Warning, "not-identical",
                          fmt::format("{} not give the stored bytes here, so the stored pictures were run.",
                                      counted(differing, "recipe does", "recipes do"))});
        if (2 * report.all().originalFails > report.all().cases)
            context.note(
                {Finding::Severity::Warning, "originals-fail",
                 "This model also fails on the originals of most cases, so the figures say little. Check "
                 "that it is for these classes, and its preprocessing."});
        Result result = report.result();
        result.ruleFailed = arguments.has(flags::replay::maxFailing) &&
                            report.all().share() > arguments[flags::replay::maxFailing];
        if (arguments.has(flags::replay::maxFailing))
            result.scalars.push_back(
                {"Test", fmt::format("{}: at most {} may still fail", result.ruleFailed ? "Failed" : "Passed",
                                     formatValue(arguments[flags::replay::maxFailing], ValueFormat::Share))});
        return result;
    }
};

} // namespace

std::unique_ptr<Analysis> createReplay()
{
    return std::make_unique<Replay>();
}

} // namespace latentlens
