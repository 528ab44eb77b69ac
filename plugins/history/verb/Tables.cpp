#include "core/base/Csv.h"
#include "core/base/Text.h"
#include "plugins/history/verb/Outcomes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace latentlens::history {
namespace {

using enum ValueFormat;

/// The table is kept with the result and held by the window. --lineage writes them all.
constexpr std::size_t mostLineages = 5000;

std::string wordFor(Outcome outcome)
{
    constexpr const char *words[] = {"killed", "timed out", "survived", "unusable"};
    return words[int(outcome)];
}

std::string oneShortLine(std::string text)
{
    constexpr std::size_t longest = 60;
    std::ranges::replace(text, '\n', ' ');
    if (text.size() <= longest)
        return text;
    std::size_t end = longest;
    while (end > 0 && (text[end] & 0xc0) == 0x80) // Not within a letter.
        --end;
    return text.substr(0, end) + "…";
}

Table versionsTable(const Outcomes &outcomes)
{
    Table table{"Versions",
                {{"Version"},
                 {"Mutants", Count},
                 {"New", Count},
                 {"Standing", Share},
                 {"Score", Share},
                 {"Subsuming", Count},
                 {"Still subsuming", Share}}};
    const auto occurs = [&](int fate) {
        return std::ranges::any_of(outcomes.summaries,
                                   [&](const VersionSummary &s) { return s.fates[fate] > 0; });
    };
    for (int index = 0; index <= outcomes.timeline.last(); ++index) {
        const Version &version = outcomes.timeline.versions[index];
        const VersionSummary &summary = outcomes.summaries[index];
        const int step = index - outcomes.all.start;
        table.rows.push_back({version.name, double(summary.mutants), double(summary.born),
                              step < 0 ? NAN : outcomes.all.standing[step], summary.score(),
                              summary.subsumingClasses, summary.retention});
    }
    for (int fate = 1; fate < fateCount; ++fate) {
        if (!occurs(fate))
            continue;
        table.columns.push_back({"Ended: " + nameOf(Fate(fate)), Count});
        for (std::size_t index = 0; index < table.rows.size(); ++index)
            table.rows[index].emplace_back(double(outcomes.summaries[index].fates[fate]));
    }
    return table;
}

Table suitesTable(const Outcomes &outcomes)
{
    Table table{"Suites",
                {{"Suite"},
                 {"Chosen at"},
                 {"Size", Count},
                 {"Standing at the end", Share},
                 {"Score drift (MSE)", Number},
                 {"Steps until under 90%"},
                 {"Times the median draw"}}};
    const auto add = [&](const char *name, const Suite &suite, const Draws &draws) {
        const char *bound = suite.isCensored() ? "at least " : "";
        const double ratio = draws.relevanceRatio(suite);
        table.rows.push_back({name, outcomes.timeline.versions[suite.start].name,
                              double(suite.members.size()), suite.standing.back(), suite.drift(),
                              fmt::format("{}{}", bound, suite.relevanceTime()),
                              std::isnan(ratio) ? Value(ratio) : fmt::format("{}{:.1f}", bound, ratio)});
    };
    if (const auto &choice = outcomes.hindsight) {
        add("Longest-lived, in hindsight", choice->chosen, choice->draws);
        add("Optimal draw", choice->draws.optimal(), choice->draws);
        add("Typical draw", choice->draws.typical(), choice->draws);
        add("Worst draw", choice->draws.worst(), choice->draws);
    }
    if (const auto &choice = outcomes.lasting) {
        add("Lasting, by age alone", choice->chosen, choice->draws);
        add("Typical draw of its size", choice->draws.typical(), choice->draws);
    }
    return table;
}

Table lineageTable(const Timeline &timeline)
{
    const std::size_t shown = std::min(timeline.lineages.size(), mostLineages);
    Table table{shown == timeline.lineages.size()
                    ? "Lineages"
                    : fmt::format("The oldest {} of {} lineages", grouped(std::int64_t(shown)),
                                  grouped(std::ssize(timeline.lineages))),
                {{"File"},
                 {"Line", Count},
                 {"Operator"},
                 {"Change"},
                 {"First"},
                 {"Last"},
                 {"Lifespan", Count},
                 {"Fate"},
                 {"Last outcome"}}};
    table.printedRows = 10;
    for (const Lineage &lineage : std::span(timeline.lineages).first(shown)) {
        const Mutation &mutant = timeline.mutant(lineage, lineage.last());
        table.rows.push_back({timeline.pathOf(lineage), double(mutant.line), mutant.operatorName,
                              oneShortLine(mutant.change), timeline.versions[lineage.first].name,
                              timeline.versions[lineage.last()].name, double(lineage.members.size()),
                              nameOf(lineage.end), wordFor(mutant.outcome)});
    }
    return table;
}

Table networksTable(const Timeline &timeline)
{
    Table table{"Lineages",
                {{"Mutant"},
                 {"First"},
                 {"Last"},
                 {"Fate"},
                 {"Last outcome"},
                 {"Killing inputs", Count},
                 {"Subsumed by"}}};
    for (const Lineage &lineage : timeline.lineages) {
        const Version &version = timeline.versions[lineage.last()];
        const Subsumption &subsumption = timeline.subsumption[lineage.last()];
        const int index = lineage.members.back();
        const int kind = subsumption.classOf.empty() ? -1 : subsumption.classOf[index];
        const int head = kind < 0 ? index : subsumption.classes[kind].front();
        const Mutation &mutant = version.mutants[index];
        table.rows.push_back({mutant.change, timeline.versions[lineage.first].name, version.name,
                              nameOf(lineage.end), wordFor(mutant.outcome), double(mutant.killers.size()),
                              head == index ? "" : version.mutants[head].change});
    }
    return table;
}

} // namespace

std::vector<Scalar> scalarsOf(const Outcomes &outcomes)
{
    const Timeline &timeline = outcomes.timeline;
    std::vector<Scalar> scalars{{"Versions", double(timeline.versions.size()), Count},
                                {"Mutants at the start", double(outcomes.all.members.size()), Count},
                                {"Brittleness", 1 - outcomes.all.standing.back(), Share},
                                {"Score drift (MSE)", outcomes.usable.drift(), Number}};
    if (outcomes.lasting) {
        const Suite &suite = outcomes.lasting->chosen;
        scalars.push_back({"Lasting suite", double(suite.members.size()), Count});
        // Only later versions can judge it.
        if (suite.start < timeline.last()) {
            scalars.push_back({"Of it still standing", suite.standing.back(), Share});
            scalars.push_back({"New mutants outside it", double(outcomes.newOutsideSuite()), Count});
        }
    }
    if (outcomes.isOfNetworks())
        scalars.push_back({"Next sweep", "--operators " + shellQuoted(join(outcomes.nextSweep(), ","))});
    return scalars;
}

std::vector<Table> tablesOf(const Outcomes &outcomes)
{
    std::vector tables{versionsTable(outcomes), suitesTable(outcomes),
                       outcomes.isOfNetworks() ? networksTable(outcomes.timeline)
                                               : lineageTable(outcomes.timeline)};
    if (outcomes.isOfNetworks()) {
        Table &next =
            tables.emplace_back(Table{.title = "Next sweep", .columns = {{"Operator"}}, .printedRows = 0});
        for (const std::string &name : outcomes.nextSweep())
            next.rows.push_back({name});
    }
    std::erase_if(tables, [](const Table &table) { return table.rows.empty(); });
    return tables;
}

void writeLineages(const std::filesystem::path &file, const Timeline &timeline, std::span<const int> lineages)
{
    CsvWriter csv(file);
    for (const char *title : {"file", "line", "last_line", "column", "operator", "change", "first_version",
                              "last_version", "lifespan", "fate", "outcome", "subsuming"})
        csv.text(title);
    csv.endRow();
    const auto position = [](int value) { return value > 0 ? float(value) : NAN; };
    for (const int id : lineages) {
        const Lineage &lineage = timeline.lineages[id];
        const Mutation &mutant = timeline.mutant(lineage, lineage.last());
        const std::vector<bool> &subsuming = timeline.subsumption[lineage.last()].isSubsuming;
        csv.text(timeline.pathOf(lineage)).number(position(mutant.line)).number(position(mutant.lastLine));
        csv.number(position(mutant.column)).text(mutant.operatorName).text(mutant.change);
        csv.text(timeline.versions[lineage.first].name).text(timeline.versions[lineage.last()].name);
        csv.number(float(lineage.members.size())).text(nameOf(lineage.end)).text(wordFor(mutant.outcome));
        csv.text(subsuming.empty() ? "" : subsuming[lineage.members.back()] ? "yes" : "no").endRow();
    }
    csv.commit();
}

} // namespace latentlens::history
