#include "core/analyses/review/Audit.h"
#include "core/analyses/review/CaseExport.h"
#include "core/analyses/review/ReviewReport.h"
#include "core/analyses/verbs/OpenedProject.h"
#include "core/analyses/verbs/Verbs.h"
#include "core/base/Error.h"
#include "core/base/Files.h"
#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens {
namespace {

using Type = Parameter::Type;

std::vector<std::string> choicesOf(std::span<const std::string> names)
{
    return {names.begin(), names.end()};
}

template <typename Enum>
Enum chosen(std::span<const std::string> names, const std::string &name)
{
    return Enum(std::ranges::find(names, name) - names.begin());
}

std::vector<std::string> facetNames()
{
    std::vector<std::string> names;
    for (const FacetInfo &info : facets())
        names.emplace_back(info.name);
    return names;
}

Parameters choiceParameters()
{
    const auto filter = [](Facet facet, const char *help, const char *placeholder,
                           std::vector<std::string> choices = {}) {
        return Parameter{.name = infoOf(facet).name,
                         .type = choices.empty() ? Type::Text : Type::Choice,
                         .label = infoOf(facet).title,
                         .help = help,
                         .placeholder = placeholder,
                         .choices = std::move(choices)};
    };
    return {
        {.name = "case",
         .type = Type::Texts,
         .label = "Cases",
         .help = "Only the case with this number. May be given several times.",
         .placeholder = "N"},
        filter(Facet::TrueClass, "Only this true class.", "NAME"),
        filter(Facet::PredictedClass, "Only this predicted class.", "NAME"),
        filter(Facet::Transformation, "Only recipes that use this, or all of fog+rain.", "NAME"),
        filter(Facet::Combination, "Only recipes that use just these, such as fog+rain.", "NAMES"),
        filter(Facet::Original, "Only cases made of this image, such as test:17.", "SET:KEY"),
        filter(Facet::Similarity, "Only this band of similarity to the original: 0.7 is 0.7 to 0.8.", "0.N"),
        filter(Facet::Validity, "Only what validate found to be this.", "", {"valid", "invalid", "unknown"}),
        filter(Facet::Verdict, "Only cases that have this verdict.", "", choicesOf(verdictNames())),
        filter(Facet::Seen, "Only cases that were judged in this way.", "", choicesOf(seenNames())),
        {"in-audit", Type::Flag, "Audit sample", "Only the audit sample, in the order of its draw."}};
}

Parameters changeParameters()
{
    return {{.name = "judge",
             .type = Type::Choice,
             .label = "Judge as",
             .help =
                 "With --case, records each as seen singly. Otherwise it judges the chosen cases as a group, "
                 "but for those seen singly. none takes verdicts back.",
             .choices = choicesOf(verdictNames())},
            {.name = "note",
             .label = "Note",
             .help = "Puts this note on the chosen cases.",
             .placeholder = "TEXT"},
            {"remove-note", Type::Flag, "Remove the note", "Takes the notes off the chosen cases."},
            {"undo", Type::Flag, "Undo", "Undoes the last verdict or note, also one from the window."},
            {"redo", Type::Flag, "Redo", "Does again what was undone last."},
            {.name = "audit",
             .type = Type::Integer,
             .label = "Draw an audit",
             .help = "Draws so many of the chosen cases at random, in place of an earlier audit sample.",
             .minimum = 1,
             .maximum = 1e9},
            {.name = "seed",
             .type = Type::Integer,
             .label = "Seed",
             .help = "Decides the audit sample.",
             .defaultValue = "0",
             .minimum = 0}};
}

Parameters outputParameters()
{
    return {
        {.name = "group-by",
         .type = Type::Choice,
         .label = "Group by",
         .help = "Counts the verdicts of each group. confusion is true and predicted class together.",
         .choices = facetNames()},
        {.name = "list",
         .type = Type::Integer,
         .label = "List",
         .help = "Lists the first so many of the chosen cases. Those that --case names are listed anyway.",
         .defaultValue = "0",
         .minimum = 0},
        {.name = "order",
         .type = Type::Choice,
         .label = "Order",
         .help = "Of the list and the table.",
         .defaultValue = "found",
         .choices = choicesOf(caseOrderNames())},
        outputFile("out", "Table", "Writes the chosen cases with their recipes, verdicts and notes as CSV."),
        {.name = "pictures",
         .type = Type::Path,
         .label = "Pictures",
         .help = "Writes original, case and difference side by side into a new folder, one PNG a case.",
         .placeholder = "DIR"}};
}

[[noreturn]] void refuse(const std::string &cause, const std::string &remedy)
{
    throw Error(Error::Kind::Usage, {}, cause, remedy);
}

void checkTogether(const Arguments &arguments)
{
    const bool writes = arguments.has("judge") || arguments.has("note") || arguments.flag("remove-note");
    if (int(writes) + int(arguments.flag("undo")) + int(arguments.flag("redo")) +
            int(arguments.has("audit")) >
        1)
        refuse("Judging, --undo, --redo and --audit cannot go together.", "Give them one after the other.");
    if (arguments.has("note") && arguments.flag("remove-note"))
        refuse("--note and --remove-note contradict each other.", "Keep one.");
    if (arguments.has("audit") && (arguments.has("case") || arguments.flag("in-audit")))
        refuse("An audit cannot be drawn from --case or --in-audit.",
               "Draw it from all cases, or from a filter.");
}

Campaign chosenCampaign(const Arguments &arguments, const Project &project)
{
    if (arguments.has("set"))
        return campaignNamed(project, arguments.text("set"));
    const std::vector all = listCampaigns(project);
    if (all.size() == 1)
        return all.front();
    std::vector<std::string> names(all.size());
    std::ranges::transform(all, names.begin(), &Campaign::name);
    throw Error(Error::Kind::Usage, project.folder(),
                all.empty() ? "The project has no campaign." : "The project has several campaigns.",
                all.empty() ? "Run fuzz first." : "Give --set with one of " + join(names, ", ") + '.');
}

std::vector<int> namedCases(const Arguments &arguments, const CampaignCases &data)
{
    std::vector<int> cases;
    for (const std::string &text : arguments.texts("case")) {
        const std::optional number = parseInteger(text);
        if (!number || *number < 0 || *number >= std::ssize(data.cases))
            refuse(fmt::format("The campaign \"{}\" has no case \"{}\".", data.campaign.name, text),
                   fmt::format("It has {}, numbered from 0.", counted(std::ssize(data.cases), "case")));
        cases.push_back(int(*number));
    }
    std::ranges::sort(cases);
    return cases;
}

void chooseCases(const Arguments &arguments, const JudgedCases &judged, ReviewReport &report)
{
    CaseFilter filter;
    for (const FacetInfo &info : facets()) {
        if (arguments.has(info.name))
            filter[info.facet] = groupNamed(judged.data, info.facet, arguments.text(info.name));
    }
    report.scope = describeFilter(judged.data, filter);
    report.matching =
        matchingCases(judged, filter, chosen<CaseOrder>(caseOrderNames(), arguments.text("order")));
    const auto narrowTo = [&](const std::string &words) {
        report.scope = filter.empty() ? words : words + "; " + report.scope;
    };
    if (arguments.flag("in-audit")) {
        if (!report.audit)
            refuse("The campaign has no audit sample.", "Draw one with --audit N.");
        std::vector<int> allowed = std::exchange(report.matching, report.audit->cases);
        std::ranges::sort(allowed);
        std::erase_if(report.matching,
                      [&](int number) { return !std::ranges::binary_search(allowed, number); });
        narrowTo("The audit sample");
    }
    if (const std::vector named = namedCases(arguments, judged.data); !named.empty()) {
        std::erase_if(report.matching,
                      [&](int number) { return !std::ranges::binary_search(named, number); });
        report.mostListed = std::ssize(named);
        narrowTo("By number");
    }
}

std::vector<ReviewStep> stepsOf(const Arguments &arguments, const ReviewReport &report)
{
    using Kind = ReviewStep::Kind;
    std::vector<ReviewStep> steps;
    if (arguments.has("judge")) {
        const bool isSingle = arguments.has("case");
        steps.push_back({isSingle ? Kind::Single : Kind::Group,
                         chosen<Verdict>(verdictNames(), arguments.text("judge")),
                         isSingle ? "" : report.scope, report.matching});
    }
    if (arguments.has("note") || arguments.flag("remove-note"))
        steps.push_back({Kind::Note, Verdict::None, arguments.text("note"), report.matching});
    return steps;
}

/// Whether any change was asked for.
bool change(const Arguments &arguments, const ReviewReport &report, std::vector<Judgement> judgements,
            VerdictStore &store)
{
    if (arguments.flag("undo") && !store.undo())
        refuse("There is nothing to undo.", {});
    if (arguments.flag("redo") && !store.redo())
        refuse("There is nothing to redo.", {});
    const std::vector steps = stepsOf(arguments, report);
    for (const ReviewStep &step : steps) {
        if (step.applyTo(judgements) > 0)
            store.add(step);
    }
    return !steps.empty() || arguments.flag("undo") || arguments.flag("redo");
}

class Review : public Analysis
{
public:
    std::string name() const override { return "review"; }
    std::string summary() const override { return "Group, judge and audit a campaign's corner cases."; }

protected:
    Parameters ownParameters() const override
    {
        Parameters all{OpenedProject::parameter(),
                       {.name = "set",
                        .label = "Campaign",
                        .help = "The campaign. May be left out if there is only one.",
                        .placeholder = "NAME"}};
        for (const auto &[group, parameters] : {std::pair("Choosing cases", choiceParameters()),
                                                {"Judging", changeParameters()},
                                                {"Output", outputParameters()}}) {
            for (const Parameter &parameter : parameters)
                all.emplace_back(parameter).group = group;
        }
        return all;
    }

    Result compute(const Arguments &arguments, Context &context) const override
    {
        checkTogether(arguments);
        const std::shared_ptr project = Project::open(arguments.text("project"));
        const CampaignCases data = readCases(*project, chosenCampaign(arguments, *project));
        VerdictStore store(*project, data.campaign);
        const std::vector before = store.log().judgements(int(data.cases.size()));
        ReviewReport report{.mostListed = arguments.integer("list"), .audit = store.audit()};
        chooseCases(arguments, {data, before}, report);
        if (arguments.has("group-by"))
            report.grouping = chosen<Facet>(facetNames(), arguments.text("group-by"));

        for (const char *name : {"judge", "note", "audit", "out", "pictures"}) {
            if (arguments.has(name) && report.matching.empty())
                refuse("No case meets all of these conditions, so nothing was written.", "Drop one.");
        }
        context.checkpoint();
        // A run that cannot write its files must not change the review either.
        if (arguments.has("out"))
            const AtomicFile trial(arguments.text("out"));
        if (arguments.has("pictures"))
            const AtomicFolder trial(arguments.text("pictures"));
        if (arguments.has("audit")) {
            report.audit = drawAudit(report.matching, int(arguments.integer("audit")),
                                     arguments.integer("seed"), report.scope);
            store.setAudit(*report.audit);
            report.matching = report.audit->cases;
            report.scope = "The audit sample";
        }
        const bool changes = change(arguments, report, before, store);
        const std::vector after = store.log().judgements(int(data.cases.size()));
        if (changes) {
            report.changed = 0;
            for (std::size_t number = 0; number < after.size(); ++number)
                *report.changed += before[number] == after[number] ? 0 : 1;
        }
        if (arguments.has("out"))
            writeCaseTable({data, after}, report.matching, arguments.text("out"));
        if (arguments.has("pictures"))
            writeCasePictures(data, report.matching, arguments.text("pictures"), context);
        return report.result({data, after});
    }
};

} // namespace

std::unique_ptr<Analysis> createReview()
{
    return std::make_unique<Review>();
}

} // namespace latentlens
