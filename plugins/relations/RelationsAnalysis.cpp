#include "core/analyses/Plugins.h"
#include "core/base/Files.h"
#include "core/base/Hash.h"
#include "core/base/Text.h"
#include "core/base/Timing.h"
#include "plugins/relations/Report.h"
#include "plugins/relations/Settings.h"
#include "plugins/relations/ShortNames.h"
#include "plugins/relations/subjects/Network.h"
#include "plugins/relations/subjects/Ocean.h"
#include "plugins/relations/subjects/Program.h"

#include <fmt/format.h>

namespace latentlens::relations {
namespace {

constexpr std::int64_t mostValuesHeld = 250'000'000;

using Subjects = std::vector<std::unique_ptr<Subject>>;

std::unique_ptr<Subject> openSubject(const std::string &name, const Arguments &arguments, Context &context)
{
    if (name == Ocean::cyclicName || name == Ocean::noncyclicName)
        return std::make_unique<Ocean>(name == Ocean::cyclicName);
    if (name.starts_with(programPrefix))
        return openProgram(name, arguments.number("timeout"), context);
    if (std::error_code ignored; !std::filesystem::exists(name, ignored))
        throw Error(Error::Kind::Usage, name, "There is no such subject or file.",
                    "Give ocean, ocean-noncyclic, a model's file, or program: followed by a command.");
    return openNetwork(name, arguments, context);
}

Subjects openSubjects(const Arguments &arguments, Context &context)
{
    std::vector names = arguments.texts("subject");
    if (names.empty() && !(arguments.has("replay") && arguments.has("against")))
        throw Error(Error::Kind::Usage, {}, "--subject is missing.",
                    "Say what to test, such as --subject ocean.");
    names.append_range(arguments.texts("against"));
    Subjects subjects;
    for (const std::string &name : names)
        subjects.push_back(openSubject(name, arguments, context));
    return subjects;
}

/// One run: a search or a file gives the relations, and each implementation is then tested.
class Job
{
public:
    Job(const Arguments &arguments, Context &context)
        : m_arguments(arguments)
        , m_context(context)
    {
        if (arguments.has("replay"))
            m_file = readRelations(arguments.text("replay"));
        // A file that cannot be written is refused before the work.
        for (const char *name : {"save", "failures"}) {
            if (arguments.has(name))
                const AtomicFile probe(arguments.text(name));
        }
        m_subjects = openSubjects(arguments, context);
        if (!arguments.has("replay"))
            m_file = {shortNameOf(*m_subjects[0]), m_subjects[0]->signature()};
        settleSignature();
    }

    Result run()
    {
        std::optional<SearchSummary> summary;
        if (m_arguments.has("replay"))
            drawSamples(0, 0);
        else
            summary.emplace(search());
        // First, so that the search is not lost if another implementation fails.
        m_context.checkpoint();
        if (m_arguments.has("save"))
            writeFile(m_arguments.text("save"), jsonText(toJson(m_file)) + '\n');
        while (m_replays.size() < m_subjects.size())
            replayOn(*m_subjects[m_replays.size()]);
        m_context.checkpoint();
        if (m_arguments.has("failures"))
            writeFile(m_arguments.text("failures"), failures());
        Result result = report(m_file, m_replays, summary, m_clock.seconds());
        for (const auto &subject : m_subjects) {
            if (!subject->hash().empty())
                result.inputHashes[shortNameOf(*subject)] = subject->hash();
        }
        if (m_arguments.has("replay"))
            result.inputHashes["replay"] = hashFile(m_arguments.text("replay"));
        return result;
    }

private:
    std::string shortNameOf(const Subject &subject) const
    {
        std::vector names = m_arguments.texts("subject");
        names.append_range(m_arguments.texts("against"));
        return shortName(subject.name(), names);
    }

    void settleSignature()
    {
        Signature &signature = m_file.signature;
        for (const auto &subject : m_subjects) {
            if (!subject->signature().hasSameInputs(signature))
                throw Error(Error::Kind::Input, subject->name(),
                            fmt::format("It takes {}, but the relations are over {}.",
                                        subject->signature().describe(), signature.describe()),
                            "Give implementations with the same inputs, in the same order.");
        }
        // What is under test has no say in how strictly it is tested.
        if (m_arguments.has("tolerance"))
            signature.tolerance = m_arguments.number("tolerance");
        for (const auto &subject : m_subjects) {
            if (const double own = subject->signature().tolerance;
                own > signature.tolerance && !m_arguments.has("tolerance"))
                m_context.note({Finding::Severity::Note,
                                "stricter-tolerance",
                                fmt::format("{} is held to a tolerance of {:g}, and not to its own.",
                                            shortNameOf(*subject), signature.tolerance),
                                {{"tolerance", fmt::format("{:g}", own)}}});
        }
    }

    /// The fresh samples come first, so that a replay with the same seed meets the same ones.
    void drawSamples(int forSearch, std::int64_t copies)
    {
        const int wanted = int(m_arguments.integer("checks")) + forSearch;
        const Subject &subject = *m_subjects[0];
        if ((wanted + copies) * m_file.signature.size() > mostValuesHeld)
            throw Error(Error::Kind::Limit, subject.name(),
                        fmt::format("The samples would hold more than {} values.", grouped(mostValuesHeld)),
                        "Lower --checks, --samples or --relations.");
        m_samples = subject.draw(wanted, m_arguments.integer("seed"), m_context);
        const std::int64_t fresh = std::ssize(m_samples) - forSearch;
        if (fresh < 1)
            throw Error(Error::Kind::Input, m_arguments.text("data"),
                        fmt::format("It has {}.", counted(std::ssize(m_samples), "readable image")),
                        fmt::format("Give at least {}.", forSearch + 1));
        if (std::ssize(m_samples) < wanted)
            m_context.note({Finding::Severity::Warning, "few-checks",
                            fmt::format("There are images for only {}.", counted(fresh, "fresh sample"))});
        m_fresh = std::span(m_samples).first(fresh);
    }

    SearchSummary search()
    {
        Subject &subject = *m_subjects[0];
        const SearchSettings settings = searchSettings(m_arguments, m_file.signature);
        drawSamples(settings.samplesFor(m_file.signature), settings.samples * (settings.mostRelations + 2));
        m_file.signature.measure(m_samples);
        m_context.step("Running the subject", 0, 0);
        const Trial fresh(subject, m_fresh, m_file.signature.tolerance, m_context);
        Stopwatch sinceShown;
        const auto take = [&](const Outcome &outcome) {
            m_file.relations = outcome.relations;
            m_replays = {{subject.name(), shortNameOf(subject), outcome.verdicts}};
            return SearchSummary{outcome, settings.cost, subject.evaluations()};
        };
        const auto show = [&](const Outcome &outcome) {
            if (!m_context.wantsPartialResults() || sinceShown.seconds() < 0.3)
                return;
            const SearchSummary soFar = take(outcome);
            m_context.show(report(m_file, m_replays, soFar, m_clock.seconds()));
            sinceShown.restart();
        };
        m_outcome = searchRelations(subject, m_file.signature, std::span(m_samples).subspan(m_fresh.size()),
                                    fresh, settings, m_context, show);
        return take(m_outcome);
    }

    void replayOn(Subject &subject)
    {
        const std::string stage = "Testing " + subject.name();
        m_context.step(stage, 0, 0);
        const Trial trial(subject, m_fresh, m_file.signature.tolerance, m_context);
        Replay &replay = m_replays.emplace_back(subject.name(), shortNameOf(subject));
        for (const Discovery &found : m_file.relations) {
            m_context.step(stage, std::ssize(replay.verdicts), std::ssize(m_file.relations));
            if (replay.verdicts.emplace_back(trial.check(found.relation)).tested == 0)
                m_context.note(
                    {Finding::Severity::Warning, "not-applicable",
                     fmt::format("Relation {} was not tested on {}, whose shapes or limits rule out "
                                 "every follow-up.",
                                 replay.verdicts.size(), replay.shortName)});
        }
        if (std::ranges::all_of(replay.verdicts, [](const auto &verdict) { return verdict.tested == 0; }))
            throw Error(Error::Kind::Input, subject.name(),
                        "No relation could be tested on it, so nothing is known of it.",
                        m_file.relations.empty()
                            ? "The search found none. Run it without --against to see the nearest miss."
                            : "Widen its limits, or give relations that keep within them.");
    }

    std::string failures() const
    {
        std::string lines;
        for (const Replay &replay : m_replays) {
            for (std::size_t index = 0; index < replay.verdicts.size(); ++index) {
                if (replay.verdicts[index].violations == 0)
                    continue;
                const Sample &source = m_fresh[replay.verdicts[index].worstSample];
                lines +=
                    fmt::format(R"({{"implementation":{},"relation":{},"source":{},"follow_up":{}}})",
                                jsonText(Json(replay.implementation)), index + 1,
                                requestText(1, source, m_file.signature),
                                requestText(2, m_file.relations[index].relation(source), m_file.signature));
                lines += '\n';
            }
        }
        return lines;
    }

    const Arguments &m_arguments;
    Context &m_context;
    Stopwatch m_clock;
    Subjects m_subjects;
    RelationFile m_file;
    Samples m_samples;
    std::span<const Sample> m_fresh;
    Outcome m_outcome;
    std::vector<Replay> m_replays;
};

class RelationsAnalysis : public Analysis
{
public:
    std::string name() const override { return "relations"; }
    std::string title() const override { return "Relations"; }
    std::string summary() const override
    {
        return "Find input changes that leave an output alone, and test other implementations with them.";
    }
    Arguments example() const override
    {
        return {{"subject", Ocean::cyclicName}, {"against", Ocean::noncyclicName}};
    }
    bool keepsResult() const override { return true; }

protected:
    Parameters ownParameters() const override { return relationParameters(); }
    Result compute(const Arguments &arguments, Context &context) const override
    {
        return Job(arguments, context).run();
    }
};

} // namespace
} // namespace latentlens::relations

LATENTLENS_PLUGIN(latentlens::relations::RelationsAnalysis)
