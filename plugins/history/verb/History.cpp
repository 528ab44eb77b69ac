#include "core/analyses/Plugins.h"
#include "core/base/Installation.h"
#include "core/base/Text.h"
#include "core/base/Timing.h"
#include "plugins/history/reports/ReadVersions.h"
#include "plugins/history/study/Caveats.h"
#include "plugins/history/verb/Outcomes.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace latentlens::history {
namespace {

using Type = Parameter::Type;

Parameters inputParameters()
{
    return {
        {.name = "reports",
         .type = Type::Paths,
         .label = "Oldest first",
         .help = "PIT's XML, Stryker's JSON or LatentLens projects, the oldest first.",
         .group = "Reports",
         .required = true,
         .positional = true},
        {"force", Type::Flag, "Keep this order", "Goes on though the reports seem to be out of order.",
         "Reports"},
        {.name = "sources",
         .type = Type::Paths,
         .label = "Source folders",
         .help = "Once for each report. Without it, sources come from the report or from around it, if any.",
         .group = "Sources",
         .placeholder = "DIR"},
        {.name = "repository",
         .type = Type::Path,
         .label = "Git repository",
         .help = "Takes the sources from this git repository.",
         .group = "Sources",
         .placeholder = "DIR"},
        {.name = "revision",
         .type = Type::Texts,
         .label = "Revisions",
         .help = "A commit, tag or branch, once for each report.",
         .group = "Sources",
         .placeholder = "REV"},
        {"no-sources", Type::Flag, "Use no sources",
         "Follows PIT's mutants by the reports alone, as is done where no sources are found.", "Sources"},
        {.name = "set",
         .type = Type::Texts,
         .label = "Sets of a project",
         .help = "A set whose inputs are the tests. Without it, all but training.",
         .group = "Sources",
         .placeholder = "NAME"}};
}

Parameters mappingParameters()
{
    return {{"no-renames", Type::Flag, "Do not follow renames", "A file that moves counts as removed.",
             "Mapping"},
            {"strict-whitespace", Type::Flag, "Whitespace counts",
             "A change of whitespace ends a mutant too.", "Mapping"},
            {"skip-dropped-operators", Type::Flag, "Skip dropped operators",
             "Mutants that the tool stops making are never followed. This leaves them out of each version's "
             "own counts and score too.",
             "Mapping"},
            {.name = "kill-matrix",
             .type = Type::Choice,
             .label = "Kill matrix",
             .help = "Whether the reports name every killing test.",
             .group = "Mapping",
             .defaultValue = "auto",
             .choices = {"auto", "full", "partial"}},
            {.name = "tolerance",
             .type = Type::Number,
             .label = "Subsumption tolerance",
             .help = "The share of a mutant's killers that may miss one that it subsumes.",
             .group = "Mapping",
             .defaultValue = "0",
             .minimum = 0,
             .maximum = 0.5}};
}

Parameters suiteParameters()
{
    Parameters parameters{
        {.name = "start",
         .label = "Starting version",
         .help = "The version whose mutants are followed, by name or number from 0. Without it, the first.",
         .placeholder = "VERSION"},
        {.name = "fraction",
         .type = Type::Numbers,
         .label = "Share in a draw",
         .help = "One share of the subsuming mutants, or the least and the most.",
         .defaultValue = "0.1,0.3",
         .placeholder = "A[,B]",
         .minimum = 0,
         .maximum = 1},
        {.name = "repetitions",
         .type = Type::Integer,
         .label = "Draws",
         .help = "How many random suites to draw.",
         .defaultValue = "100",
         .minimum = 1,
         .maximum = 10'000},
        {.name = "seed",
         .type = Type::Integer,
         .label = "Seed",
         .help = "For the draws.",
         .defaultValue = "0",
         .minimum = 0},
        {.name = "choose-at",
         .label = "Choose the lasting suite at",
         .help = "Later versions judge it. Without it, the middle one; last chooses it for the future.",
         .placeholder = "VERSION"},
        {.name = "suite-share",
         .type = Type::Number,
         .label = "Share in the lasting suite",
         .help = "Of that version's subsuming mutants.",
         .defaultValue = "0.3",
         .minimum = 0,
         .maximum = 1},
        outputFile("suite", "Write the lasting suite to", "A CSV file with its mutants' current places."),
        outputFile("lineage", "Write all lineages to", "A CSV file with every mutant's lifespan and fate.")};
    for (Parameter &parameter : parameters)
        parameter.group = "Suites";
    return parameters;
}

int chosenVersion(const Arguments &arguments, const char *flag, const std::vector<Version> &versions,
                  int otherwise)
{
    if (!arguments.has(flag))
        return otherwise;
    const std::string word = arguments.text(flag);
    std::vector<std::string> names;
    names.reserve(versions.size());
    for (const Version &version : versions)
        names.push_back(version.name);
    if (const auto named = std::ranges::find(names, word); named != names.end())
        return int(named - names.begin());
    const std::int64_t number = word == "last" ? std::ssize(names) - 1 : parseInteger(word).value_or(-1);
    if (number < 0 || number >= std::ssize(names))
        throw Error(Error::Kind::Usage, {}, fmt::format("--{} names no version: \"{}\".", flag, word),
                    fmt::format("Give last, a number from 0 to {}, or one of {}.", names.size() - 1,
                                join(names, ", ")));
    return int(number);
}

Sampling samplingOf(const Arguments &arguments)
{
    const std::vector<double> shares = arguments.numbers("fraction");
    if (shares.empty() || shares.size() > 2 || shares.front() > shares.back())
        throw Error(Error::Kind::Usage, {}, "--fraction takes one share, or the least and then the most.",
                    "Give it as 0.2 or as 0.1,0.3.");
    return {shares.front(), shares.back(), int(arguments.integer("repetitions")),
            std::uint64_t(arguments.integer("seed"))};
}

void refuseTextOrder(std::vector<std::string> reports)
{
    if (!std::ranges::is_sorted(reports) || std::ranges::is_sorted(reports, naturalLess))
        return;
    const auto early = std::ranges::is_sorted_until(reports, naturalLess);
    throw Error(Error::Kind::Usage, *early,
                fmt::format("It comes after {}. That is the text order of a shell's *, where 10 precedes 9.",
                            *std::prev(early)),
                "List the oldest first, as ls -v does. If this is their true order, add --force.");
}

/// Fills in the timeline, the summaries and the findings.
Outcomes followReports(const Arguments &arguments, Progress &progress)
{
    if (!arguments.flag("force"))
        refuseTextOrder(arguments.texts("reports"));
    std::vector<Version> versions =
        readVersions({arguments.texts("reports"), arguments.texts("sources"), arguments.text("repository"),
                      arguments.texts("revision"), arguments.texts("set"), arguments.flag("no-sources")},
                     progress);
    for (Version &version : versions) {
        if (arguments.text("kill-matrix") != "auto")
            version.hasFullMatrix = arguments.text("kill-matrix") == "full";
    }
    const MappingRules rules{!arguments.flag("no-renames"), !arguments.flag("strict-whitespace")};
    const double tolerance = arguments.number("tolerance");
    Outcomes outcomes{followMutants(std::move(versions), rules, tolerance, progress)};
    Timeline &timeline = outcomes.timeline;
    outcomes.findings = findingsOf(timeline);
    outcomes.summaries = summarise(timeline);
    if (const std::vector<bool> withdrawn = withdrawnLineages(timeline);
        std::ranges::contains(withdrawn, true)) {
        std::vector<Version> remaining = withoutLineages(std::move(timeline), withdrawn);
        timeline = followMutants(std::move(remaining), rules, tolerance, progress);
        if (arguments.flag("skip-dropped-operators"))
            outcomes.summaries = summarise(timeline);
    }
    return outcomes;
}

void writeFiles(const Arguments &arguments, const Outcomes &outcomes)
{
    if (arguments.has("suite") && !outcomes.lasting)
        throw Error(Error::Kind::Input, {},
                    "There is no lasting suite, since its version has no mutant to choose from.",
                    "Name another version with --choose-at.");
    if (arguments.has("suite"))
        writeLineages(arguments.text("suite"), outcomes.timeline, outcomes.lasting->chosen.members);
    if (arguments.has("lineage")) {
        std::vector<int> all(outcomes.timeline.lineages.size());
        std::iota(all.begin(), all.end(), 0);
        writeLineages(arguments.text("lineage"), outcomes.timeline, all);
    }
}

} // namespace

class History : public Analysis
{
public:
    std::string name() const override { return "history"; }
    std::string title() const override { return "History"; }
    std::string summary() const override
    {
        return "Follow mutants from release to release, and choose a suite of them that lasts.";
    }
    bool keepsResult() const override { return true; }

    Arguments example() const override
    {
        Arguments arguments;
        for (int version = 0; version < 10; ++version)
            arguments.add("reports", resourceFolder() / fmt::format("examples/history/v{}.json.gz", version));
        return arguments;
    }

protected:
    Parameters ownParameters() const override
    {
        Parameters parameters = inputParameters();
        parameters.append_range(mappingParameters());
        parameters.append_range(suiteParameters());
        return parameters;
    }

    Result compute(const Arguments &arguments, Context &context) const override
    {
        const Stopwatch clock;
        const Sampling sampling = samplingOf(arguments);
        Outcomes outcomes = followReports(arguments, context);
        const Timeline &timeline = outcomes.timeline;
        const int start = chosenVersion(arguments, "start", timeline.versions, 0);
        const int chooseAt = chosenVersion(arguments, "choose-at", timeline.versions, timeline.last() / 2);
        for (const Finding &finding : outcomes.findings)
            context.note(finding);

        outcomes.all = wholeSuite(timeline, start, Population::All);
        outcomes.usable = wholeSuite(timeline, start, Population::Usable);
        outcomes.hindsight = selectInHindsight(timeline, start, sampling, context);
        outcomes.lasting =
            selectLasting(timeline, chooseAt, arguments.number("suite-share"), sampling, context);
        outcomes.files = fileHistories(timeline, start);
        context.checkpoint();
        writeFiles(arguments, outcomes);

        Result result{scalarsOf(outcomes), tablesOf(outcomes), jsonOf(outcomes, clock.seconds()),
                      plotsOf(outcomes)};
        for (int index = 0; index <= timeline.last(); ++index)
            result.inputHashes[fmt::format("reports.{}", index)] = timeline.versions[index].hash;
        return result;
    }
};

} // namespace latentlens::history

LATENTLENS_PLUGIN(latentlens::history::History)
