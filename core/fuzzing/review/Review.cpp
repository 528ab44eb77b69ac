#include "core/analyses/Analysis.h"
#include "core/analyses/CommonFlags.h"
#include "core/base/Error.h"
#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/fuzzing/review/Audit.h"
#include "core/fuzzing/review/CaseExport.h"
#include "core/fuzzing/review/ReviewReport.h"
#include "core/study/OpenedProject.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace latentlens {
namespace flags::review {

std::vector<std::string> facetNames()
{
    std::vector<std::string> names;
    for (const FacetInfo &info : facets())
        names.emplace_back(info.name);
    return names;
}

const Option<std::vector<std::string>> caseNumber{
    {.name = "case",
     .label = "Cases",
     .help = "Only the case with this number. May be given several times.",
     .placeholder = "N"}};
const Option<bool> inAudit{Parameter{"in-audit", Parameter::Type::Flag, "Audit sample",
                                     "Only the audit sample, in the order of its draw."}};
const Option<std::string> judge{
    {.name = "judge",
     .type = Parameter::Type::Choice,
     .label = "Judge as",
     .help = "With --case, records each as seen singly. Otherwise it judges the chosen cases as a group, "
             "but for those seen singly. none takes verdicts back.",
     .choices = std::ranges::to<std::vector>(verdictNames())}};
const Option<std::string> note{
    {.name = "note", .label = "Note", .help = "Puts this note on the chosen cases.", .placeholder = "TEXT"}};
const Option<bool> removeNote{Parameter{"remove-note", Parameter::Type::Flag, "Remove the note",
                                        "Takes the notes off the chosen cases."}};
const Option<bool> undo{Parameter{"undo", Parameter::Type::Flag, "Undo",
                                  "Undoes the last verdict or note, also one from the window."}};
const Option<bool> redo{Parameter{"redo", Parameter::Type::Flag, "Redo", "Does again what was undone last."}};
const Option<int> audit{
    {.name = "audit",
     .label = "Draw an audit",
     .help = "Draws so many of the chosen cases at random, in place of an earlier audit sample.",
     .minimum = 1,
     .maximum = 1e9}};
const Option<std::int64_t> seed{{.name = "seed",
                                 .label = "Seed",
                                 .help = "Decides the audit sample.",
                                 .defaultValue = "0",
                                 .minimum = 0}};
const Option<std::string> groupBy{
    {.name = "group-by",
     .type = Parameter::Type::Choice,
     .label = "Group by",
     .help = "Counts the verdicts of each group. confusion is true and predicted class together.",
     .choices = facetNames()}};
const Option<std::int64_t> list{
    {.name = "list",
     .label = "List",
     .help = "Lists the first so many of the chosen cases. Those that --case names are listed anyway.",
     .defaultValue = "0",
     .minimum = 0}};
const Option<std::string> order{{.name = "order",
                                 .type = Parameter::Type::Choice,
                                 .label = "Order",
                                 .help = "Of the list and the table.",
                                 .defaultValue = "found",
                                 .choices = std::ranges::to<std::vector>(caseOrderNames())}};
const Option<std::string> out{
    outputFile("out", "Table", "Writes the chosen cases with their recipes, verdicts and notes as CSV.")};
const Option<std::string> pictures{
    {.name = "pictures",
     .type = Parameter::Type::Path,
     .label = "Pictures",
     .help = "Writes original, case and difference side by side into a new folder, one PNG a case.",
     .placeholder = "DIR"}};
const Option<std::string> set{{.name = "set",
                               .label = "Campaign",
                               .help = "The campaign. May be left out if there is only one.",
                               .placeholder = "NAME"}};

} // namespace flags::review

namespace {

using Type = Parameter::Type;

template <typename Enum>
Enum chosen(std::span<const std::string> names, const std::string &name)
{
    return Enum(std::ranges::find(names, name) - names.begin());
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
        flags::review::caseNumber,
        filter(Facet::TrueClass, "Only this true class.", "NAME"),
        filter(Facet::PredictedClass, "Only this predicted class.", "NAME"),
        filter(Facet::Transformation, "Only recipes that use this, or all of fog+rain.", "NAME"),
        filter(Facet::Combination, "Only recipes that use just these, such as fog+rain.", "NAMES"),
        filter(Facet::Original, "Only cases made of this image, such as test:17.", "SET:KEY"),
        filter(Facet::Similarity, "Only this band of similarity to the original: 0.7 is 0.7 to 0.8.", "0.N"),
        filter(Facet::Validity, "Only what validate found to be this.", "", {"valid", "invalid", "unknown"}),
        filter(Facet::Verdict, "Only cases that have this verdict.", "",
               std::ranges::to<std::vector>(verdictNames())),
        filter(Facet::Seen, "Only cases that were judged in this way.", "",
               std::ranges::to<std::vector>(seenNames())),
        flags::review::inAudit};
}

Parameters changeParameters()
{
    return {flags::review::judge, flags::review::note,  flags::review::removeNote, flags::review::undo,
            flags::review::redo,  flags::review::audit, flags::review::seed};
}

Parameters outputParameters()
{
    return {flags::review::groupBy, flags::review::list, flags::review::order, flags::review::out,
            flags::review::pictures};
}

[[noreturn]] void refuse(const std::string &cause, const std::string &remedy)
{
    throw Error(Error::Kind::Usage, {}, cause, remedy);
}

void checkTogether(const Arguments &arguments)
{
    const bool writes = arguments.has(flags::review::judge) || arguments.has(flags::review::note) ||
                        arguments[flags::review::removeNote];
    if (int(writes) + int(arguments[flags::review::undo]) + int(arguments[flags::review::redo]) +
            int(arguments.has(flags::review::audit)) >
        1)
        refuse("Judging, --undo, --redo and --audit cannot go together.", "Give them one after the other.");
    if (arguments.has(flags::review::note) && arguments[flags::review::removeNote])
        refuse("--note and --remove-note contradict each other.", "Keep one.");
    if (arguments.has(flags::review::audit) &&
        (arguments.has(flags::review::caseNumber) || arguments[flags::review::inAudit]))
        refuse("An audit cannot be drawn from --case or --in-audit.",
               "Draw it from all cases, or from a filter.");
}

Campaign chosenCampaign(const Arguments &arguments, const Project &project)
{
    if (arguments.has(flags::review::set))
        return campaignNamed(project, arguments[flags::review::set]);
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
    for (const std::string &text : arguments[flags::review::caseNumber]) {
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
        matchingCases(judged, filter, chosen<CaseOrder>(caseOrderNames(), arguments[flags::review::order]));
    const auto narrowTo = [&](const std::string &words) {
        report.scope = filter.empty() ? words : words + "; " + report.scope;
    };
    if (arguments[flags::review::inAudit]) {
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
    if (arguments.has(flags::review::judge)) {
        const bool isSingle = arguments.has(flags::review::caseNumber);
        steps.push_back({isSingle ? Kind::Single : Kind::Group,
                         chosen<CaseVerdict>(verdictNames(), arguments[flags::review::judge]),
                         isSingle ? "" : report.scope, report.matching});
    }
    if (arguments.has(flags::review::note) || arguments[flags::review::removeNote])
        steps.push_back({Kind::Note, CaseVerdict::None, arguments[flags::review::note], report.matching});
    return steps;
}

/// Whether any change was asked for.
bool change(const Arguments &arguments, const ReviewReport &report, std::vector<Judgement> judgements,
            VerdictStore &store)
{
    if (arguments[flags::review::undo] && !store.undo())
        refuse("There is nothing to undo.", {});
    if (arguments[flags::review::redo] && !store.redo())
        refuse("There is nothing to redo.", {});
    const std::vector steps = stepsOf(arguments, report);
    for (const ReviewStep &step : steps) {
        if (step.applyTo(judgements) > 0)
            store.add(step);
    }
    return !steps.empty() || arguments[flags::review::undo] || arguments[flags::review::redo];
}

class Review : public Analysis
{
public:
    std::string name() const override { return "review"; }
    std::string summary() const override { return "Group, judge and audit a campaign's corner cases."; }

protected:
    Parameters ownParameters() const override
    {
        Parameters all{OpenedProject::parameter(), flags::review::set};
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
        const std::shared_ptr project = Project::open(arguments[flags::common::project]);
        const CampaignCases data = readCases(*project, chosenCampaign(arguments, *project));
        VerdictStore store(*project, data.campaign);
        const std::vector before = store.log().judgements(int(data.cases.size()));
        ReviewReport report{.mostListed = arguments[flags::review::list], .audit = store.audit()};
        chooseCases(arguments, {data, before}, report);
        if (arguments.has(flags::review::groupBy))
            report.grouping = chosen<Facet>(flags::review::facetNames(), arguments[flags::review::groupBy]);

        for (const char *name : {"judge", "note", "audit", "out", "pictures"}) {
            if (arguments.has(name) && report.matching.empty())
                refuse("No case meets all of these conditions, so nothing was written.", "Drop one.");
        }
        context.checkpoint();
        // A run that cannot write its files must not change the review either.
        if (arguments.has(flags::review::out))
            const AtomicFile trial(arguments[flags::review::out]);
        if (arguments.has(flags::review::pictures))
            const AtomicFolder trial(arguments[flags::review::pictures]);
        if (arguments.has(flags::review::audit)) {
            report.audit = drawAudit(report.matching, arguments[flags::review::audit],
                                     arguments[flags::review::seed], report.scope);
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
        if (arguments.has(flags::review::out))
            writeCaseTable({data, after}, report.matching, arguments[flags::review::out]);
        if (arguments.has(flags::review::pictures))
            writeCasePictures(data, report.matching, arguments[flags::review::pictures], context);
        return report.result({data, after});
    }
};

} // namespace

std::unique_ptr<Analysis> createReview()
{
    return std::make_unique<Review>();
}

} // namespace latentlens
