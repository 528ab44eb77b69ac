#include "plugins/steering/Report.h"

#include "core/base/Text.h"

#include <fmt/format.h>

namespace latentlens::steering {
namespace {

using Style = Plot::Series::Style;

constexpr std::size_t mostPoints = 1500;

Plot barsOf(const Comparison &comparison, Measure measure, std::string title)
{
    std::vector<GroupSummary> groups = comparison.groups;
    std::ranges::stable_sort(groups, std::greater(),
                             [&](const GroupSummary &group) { return group.means[measure].value; });
    Plot plot{.kind = Plot::Kind::Bars, .title = std::move(title)};
    Plot::Series bars{.name = "Mean, 95% over frames", .colour = measure + 1};
    for (const GroupSummary &group : groups) {
        const Mean &mean = group.means[measure];
        plot.categories.push_back(group.group.shortName() +
                                  (mean.letters.empty() ? "" : " (" + shortLetters(mean.letters) + ")"));
        bars.y.push_back(mean.value);
        bars.lower.push_back(mean.interval.low);
        bars.upper.push_back(mean.interval.high);
        bars.notes.push_back(group.group.name());
    }
    plot.series = {bars};
    return plot;
}

Plot::Series lineOf(const Regression &line, int lowest, int highest)
{
    Plot::Series series{.x = {double(lowest), double(highest)}, .style = Style::Dashes};
    for (const double x : series.x)
        series.y.push_back(line.intercept.value + line.slope.value * x);
    return series;
}

/// Each group's points and its line, in the order of the ranking, and then the pooled line.
Plot scatterOf(const Report &report, const Comparison &comparison)
{
    const std::size_t rows = report.seen.rowsPerGroup;
    const std::size_t shown = std::min(rows, mostPoints / comparison.groups.size());
    Plot plot{.title = "Deviation on INC" + (shown < rows ? fmt::format(" ({} of {} frames a group)", shown,
                                                                        grouped(std::int64_t(rows)))
                                                          : ""),
              .xTitle = "INC",
              .yTitle = fmt::format("Deviation ({})", report.angles.unitName())};
    int lowestOfAll = std::numeric_limits<int>::max();
    int highestOfAll = 0;
    for (const GroupSummary &group : comparison.groups) {
        const bool isSingle = comparison.size == 1;
        Plot::Series points{.name = isSingle ? group.group.name() : "",
                            .style = Style::Points,
                            .colour = isSingle ? 1 + std::countr_zero(group.group.members) : 1};
        for (std::size_t point = 0; point < shown; ++point) {
            const std::size_t row = group.firstRow + point * rows / shown;
            points.x.push_back(report.incOf(row));
            points.y.push_back(report.seen.rows[row].deviation());
            points.notes.push_back(report.design.frameName(report.seen.rows[row].untouched.sample) + ": " +
                                   report.seen.rows[row].change.describe(group.group));
        }
        const auto inc =
            report.seen.inc.col(report.tests.step).segment(std::int64_t(group.firstRow), std::int64_t(rows));
        plot.series.push_back(points);
        plot.series.push_back(lineOf(group.line, inc.minCoeff(), inc.maxCoeff()));
        plot.series.back().colour = isSingle ? points.colour : 2;
        lowestOfAll = std::min(lowestOfAll, inc.minCoeff());
        highestOfAll = std::max(highestOfAll, inc.maxCoeff());
    }
    Plot::Series &pooled = plot.series.emplace_back(lineOf(comparison.pooled, lowestOfAll, highestOfAll));
    pooled.name = std::isnan(comparison.pooled.slope.value) ? "" : "Pooled";
    pooled.colour = Plot::Series::neutral;
    return plot;
}

Plot sweepPlot(const Report &report)
{
    Plot::Series coverage{.name = "Neurons in the baseline"};
    Plot::Series waking{.name = "Changed frames that wake a new one"};
    for (const SweepStep &step : report.steps) {
        coverage.x.push_back(step.threshold);
        coverage.y.push_back(step.coverage);
        waking.y.push_back(step.wakingShare);
    }
    waking.x = coverage.x;
    Plot plot{
        .title = "Threshold sweep", .xTitle = "Threshold", .series = {coverage, waking}, .isShare = true};
    const double used = report.chosenStep().threshold;
    plot.series.push_back({"Used", {used, used}, {0, 1}, Style::Dashes, Plot::Series::neutral});
    if (const double suggested = report.suggestedThreshold(); !std::isnan(suggested) && suggested != used)
        plot.series.push_back({"Suggested", {suggested, suggested}, {0, 1}, Style::Dashes});
    return plot;
}

} // namespace

std::vector<Plot> plotsOf(const Report &report)
{
    std::vector<Plot> plots;
    for (const Comparison &comparison : report.comparisons) {
        plots.push_back(barsOf(comparison, Inc, "New neurons (INC)"));
        plots.push_back(
            barsOf(comparison, Deviation, fmt::format("Deviation ({})", report.angles.unitName())));
        plots.push_back(scatterOf(report, comparison));
    }
    plots.push_back(sweepPlot(report));
    return plots;
}

} // namespace latentlens::steering
