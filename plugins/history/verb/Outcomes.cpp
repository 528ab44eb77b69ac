#include "plugins/history/verb/Outcomes.h"

#include "core/base/Json.h"

#include <algorithm>
#include <cmath>

namespace latentlens::history {
namespace {

Json count(double value)
{
    return std::isnan(value) ? Json() : Json(int(value));
}

Json suiteJson(const Suite &suite, const Draws &draws)
{
    return {{"size", suite.members.size()},   {"standing", suite.standing},
            {"score", suite.score},           {"score_of_standing", suite.scoreOfStanding},
            {"mse", suite.drift()},           {"relevance_time", suite.relevanceTime()},
            {"censored", suite.isCensored()}, {"relevance_ratio", draws.relevanceRatio(suite)}};
}

Json choiceJson(const Timeline &timeline, const std::optional<SuiteChoice> &choice, const char *chosen)
{
    if (!choice)
        return nullptr;
    const Draws &draws = choice->draws;
    const Version &version = timeline.versions[choice->chosen.start];
    return {{"version", version.name},
            {"drawn_from", version.hasFullMatrix ? "subsuming" : "usable"},
            {"pool", draws.pool},
            {"draws", draws.suites.size()},
            {chosen, suiteJson(choice->chosen, draws)},
            {"optimal", suiteJson(draws.optimal(), draws)},
            {"typical", suiteJson(draws.typical(), draws)},
            {"worst", suiteJson(draws.worst(), draws)}};
}

Json versionJson(const Version &version, const VersionSummary &summary)
{
    Json ended = Json::object();
    for (int fate = 1; fate < fateCount; ++fate) {
        std::string key = nameOf(Fate(fate));
        std::ranges::replace(key, ' ', '_');
        ended[key] = summary.fates[fate];
    }
    return {{"name", version.name},
            {"report", version.report.string()},
            {"tool", version.tool},
            {"has_sources", version.hasSources},
            {"mutants", summary.mutants},
            {"killed", summary.killed},
            {"timed_out", summary.timedOut},
            {"survived", summary.usable - summary.killed - summary.timedOut},
            {"unusable", summary.mutants - summary.usable},
            {"score", summary.score()},
            {"new", summary.born},
            {"ended", ended},
            {"subsuming_classes", count(summary.subsumingClasses)},
            {"subsuming_mutants", count(summary.subsumingMutants)},
            {"subsumption_retention", summary.retention}};
}

Json lifespansJson(const Timeline &timeline)
{
    std::vector<int> ended(timeline.versions.size());
    std::vector<int> censored = ended;
    for (const Lineage &lineage : timeline.lineages)
        ++(lineage.end == Fate::Stands ? censored : ended)[lineage.members.size() - 1];
    return {{"ended", ended}, {"censored", censored}};
}

} // namespace

int Outcomes::newOutsideSuite() const
{
    return int(std::ranges::count_if(timeline.lineages, [&](const Lineage &lineage) {
        return lineage.end == Fate::Stands && lineage.first > lasting->chosen.start &&
               timeline.mutant(lineage, timeline.last()).outcome != Outcome::Unusable;
    }));
}

std::vector<std::string> Outcomes::nextSweep() const
{
    const std::vector<Mutation> &mutants = timeline.versions.back().mutants;
    const Subsumption &subsumption = timeline.subsumption.back();
    std::vector<std::string> names;
    for (int index = 0; index < std::ssize(mutants); ++index) {
        // A survivor stays, since it is what better test data should kill.
        const int kind = subsumption.classOf.empty() ? -1 : subsumption.classOf[index];
        const bool stays = kind < 0 ? mutants[index].outcome != Outcome::Unusable
                                    : subsumption.classes[kind].front() == index;
        if (stays && !std::ranges::contains(names, mutants[index].operatorName))
            names.push_back(mutants[index].operatorName);
    }
    return names;
}

std::vector<VersionSummary> summarise(const Timeline &timeline)
{
    std::vector<VersionSummary> summaries(timeline.versions.size());
    for (const Lineage &lineage : timeline.lineages)
        ++summaries[lineage.first].born;
    for (int index = 0; index <= timeline.last(); ++index) {
        VersionSummary &summary = summaries[index];
        for (const Mutation &mutant : timeline.versions[index].mutants) {
            ++summary.mutants;
            summary.usable += mutant.outcome != Outcome::Unusable;
            summary.killed += mutant.outcome == Outcome::Killed;
            summary.timedOut += mutant.outcome == Outcome::TimedOut;
        }
        const Subsumption &subsumption = timeline.subsumption[index];
        const bool isKnown = timeline.versions[index].hasFullMatrix;
        summary.subsumingClasses = isKnown ? double(subsumption.classes.size()) : NAN;
        summary.subsumingMutants = isKnown ? double(std::ranges::count(subsumption.isSubsuming, true)) : NAN;
        summary.retention = index > 0 ? subsumptionRetention(timeline, index - 1) : NAN;
        for (const Fate fate : index > 0 ? timeline.steps[index - 1].fates : std::vector<Fate>())
            ++summary.fates[int(fate)];
    }
    return summaries;
}

std::string jsonOf(const Outcomes &outcomes, double seconds)
{
    const Timeline &timeline = outcomes.timeline;
    const std::vector<double> &standing = outcomes.all.standing;
    const auto steps = double(standing.size() - 1);
    Json json{{"standing", standing},
              {"brittleness", 1 - standing.back()},
              {"mean_brittleness", (1 - outcomes.all.meanStanding()) * (steps + 1) / steps},
              {"standing_usable", outcomes.usable.standing},
              {"score", outcomes.usable.score},
              {"score_of_standing", outcomes.usable.scoreOfStanding},
              {"mse", outcomes.usable.drift()},
              {"lifespans", lifespansJson(timeline)},
              {"versions", Json::array()},
              {"files", Json::array()},
              {"experiment", choiceJson(timeline, outcomes.hindsight, "longest_lived")},
              {"lasting", choiceJson(timeline, outcomes.lasting, "suite")}};
    for (int index = 0; index <= timeline.last(); ++index)
        json["versions"].push_back(versionJson(timeline.versions[index], outcomes.summaries[index]));
    for (const FileHistory &file : outcomes.files)
        json["files"].push_back(
            {{"file", file.name}, {"mutants", file.mutants}, {"standing", file.standing}});
    if (outcomes.lasting)
        json["lasting"]["new_outside"] = outcomes.newOutsideSuite();
    if (outcomes.isOfNetworks())
        json["next_sweep"] = outcomes.nextSweep();
    json["findings"] = toJson(outcomes.findings);
    json["seconds"] = {{"total", seconds}};
    return jsonText(json);
}

} // namespace latentlens::history
