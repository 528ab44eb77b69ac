#include "plugins/stability/report/Report.h"
#include "plugins/stability/report/Tally.h"

#include <fmt/format.h>

namespace latentlens::stability {
namespace {

using enum ValueFormat;

constexpr std::size_t listedSamples = 30;

std::string titleOf(Standing standing)
{
    std::string name = nameOf(standing);
    name[0] = char(name[0] - 'a' + 'A');
    return name;
}

std::vector<Standing> shownStandings(const Examination &examination)
{
    using enum Standing;
    if (examination.samples().hasLabels())
        return {Stable, Robust, Fragile, Vulnerable, Broken, Unknown};
    return {Stable, Unstable, Unknown};
}

Table tableOfShares(std::string title, Table::Column first, std::span<const Standing> standings)
{
    Table table{std::move(title), {std::move(first)}};
    for (const Standing standing : standings)
        table.columns.push_back({titleOf(standing), Share});
    return table;
}

std::vector<Value> &addShares(Table &table, const Value &first, const Tally &tally,
                              std::span<const Standing> standings)
{
    std::vector<Value> &row = table.rows.emplace_back(1, first);
    for (const Standing standing : standings)
        row.emplace_back(tally.share(standing));
    return row;
}

void addScalars(const Examination &examination, const Tally &all, Result &result)
{
    const Perturbation &perturbation = examination.settings().perturbation;
    Perturbation unlit = perturbation;
    if (unlit.change != Change::Lighting)
        unlit.light = {};
    result.scalars.push_back(
        {perturbation.isSampled ? "Sampled parameters only" : "Region", unlit.description()});
    if (unlit.light.width() != perturbation.light.width())
        result.scalars.push_back({"Together with", Perturbation{.light = perturbation.light}.description()});
    result.scalars.push_back({"Samples", all.count(), Count});
    if (examination.samples().hasLabels())
        result.scalars.push_back({"Accuracy", all.accuracy(), Share});
    for (const Standing standing : shownStandings(examination))
        result.scalars.push_back({titleOf(standing), all.share(standing), Share});
    if (perturbation.change == Change::Epsilon)
        return;
    result.scalars.push_back({"Unstable, realised", all.share(Reality::Realised), Share});
    result.scalars.push_back({"In the box only, cleared", all.share(Reality::Cleared), Share});
    result.scalars.push_back({"In the box only, unsettled", all.share(Reality::Unsettled), Share});
}

void addClasses(const Examination &examination, const Tallies &tallies, Result &result)
{
    const std::vector<Standing> standings = shownStandings(examination);
    const bool hasLabels = examination.samples().hasLabels();
    Table table = tableOfShares(hasLabels ? "By class" : "By predicted class", {"Class"}, standings);
    table.columns.push_back({"Samples", Count});
    Plot plot{.kind = Plot::Kind::Bars, .title = table.title, .isShare = true};
    const std::array drawn{hasLabels ? Standing::Robust : Standing::Stable,
                           hasLabels ? Standing::Fragile : Standing::Unstable};
    for (const Standing standing : drawn)
        plot.series.push_back({.name = titleOf(standing)});
    for (std::size_t index = 0; index < tallies.byClass.size(); ++index) {
        const Tally &tally = tallies.byClass[index];
        if (tally.count() == 0)
            continue;
        plot.categories.push_back(examination.samples().classNames()[index]);
        addShares(table, plot.categories.back(), tally, standings).emplace_back(tally.count());
        for (std::size_t series = 0; series < drawn.size(); ++series)
            plot.series[series].y.push_back(tally.share(drawn[series]));
    }
    result.tables.push_back(std::move(table));
    result.plots.push_back(std::move(plot));
}

void addSweep(const Examination &examination, const Tallies &tallies, Result &result)
{
    const std::string axis = fmt::format("Range ({})", examination.settings().perturbation.unit());
    std::vector<Standing> standings = shownStandings(examination);
    Table table = tableOfShares("By range", {axis, Number}, standings);
    table.columns.push_back({"Microseconds a sample", Number});
    Plot::Series time{.x = tallies.extents, .colour = Plot::Series::neutral};
    for (std::size_t range = 0; range < tallies.byRange.size(); ++range) {
        const Tally &tally = tallies.byRange[range];
        time.y.push_back(1e6 * tally.seconds() / tally.count());
        addShares(table, tallies.extents[range], tally, standings).emplace_back(time.y.back());
    }
    Plot shares{.title = "Shares against the range", .xTitle = axis, .yTitle = "Samples", .isShare = true};
    if (examination.samples().hasLabels())
        std::erase(standings, Standing::Stable);
    for (const Standing standing : standings) {
        Plot::Series series{.name = titleOf(standing), .x = tallies.extents};
        for (const Tally &tally : tallies.byRange)
            series.y.push_back(tally.share(standing));
        if (standing != Standing::Unknown || std::ranges::max(series.y) > 0)
            shares.series.push_back(std::move(series));
    }
    result.tables.push_back(std::move(table));
    result.plots.push_back(std::move(shares));
    result.plots.push_back({.title = "Time against the range",
                            .xTitle = axis,
                            .yTitle = "Microseconds a sample",
                            .series = {time}});
}

void addLargest(const Examination &examination, std::span<const Record> records, Result &result)
{
    const Samples &samples = examination.samples();
    const std::string unit = examination.settings().perturbation.unit();
    std::vector<const Record *> sorted;
    for (const Record &record : records)
        sorted.push_back(&record);
    std::ranges::stable_sort(
        sorted, {}, [](const Record *record) { return std::isnan(record->largest) ? -1 : record->largest; });
    result.scalars.push_back(
        {fmt::format("Median proved ({})", unit), sorted[(sorted.size() - 1) / 2]->largest, Number});
    Table table{sorted.size() > listedSamples ? "Smallest proved ranges" : "Largest proved range",
                {{"Sample"}, {"Prediction"}, {"Verdict"}, {fmt::format("Proved up to ({})", unit), Number}}};
    for (const Record *record : std::span(sorted).first(std::min(sorted.size(), listedSamples)))
        table.rows.push_back({samples.key(record->sample), samples.classNames()[record->prediction],
                              nameOf(standingOf(*record, record->trial.verdict)), record->largest});
    result.tables.push_back(std::move(table));
}

} // namespace

Result figuresOf(const Examination &examination, std::span<const Record> records)
{
    const Tallies tallies(examination, records);
    Result result;
    addScalars(examination, tallies.all, result);
    addClasses(examination, tallies, result);
    if (!tallies.byRange.empty())
        addSweep(examination, tallies, result);
    if (examination.settings().findsLargest)
        addLargest(examination, records, result);
    return result;
}

} // namespace latentlens::stability
