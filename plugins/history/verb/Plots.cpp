#include "plugins/history/verb/Outcomes.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens::history {
namespace {

using Style = Plot::Series::Style;

constexpr std::size_t mostFiles = 12;
constexpr int timeColumns = 5;

Plot::Series curve(const Timeline &timeline, const std::string &name, int start,
                   const std::vector<double> &values, Style style = Style::Line)
{
    Plot::Series series{.name = name, .y = values, .style = style};
    for (int version = start; version < start + std::ssize(values); ++version) {
        series.x.push_back(version);
        series.notes.push_back(timeline.versions[version].name);
    }
    return series;
}

Plot heatMap(const std::vector<FileHistory> &files)
{
    Plot plot{.kind = Plot::Kind::HeatMap,
              .title = "Standing ratio",
              .xTitle = "Share of the file's history",
              .yTitle =
                  files.size() > mostFiles ? fmt::format("The {} most mutated files", mostFiles) : "File"};
    for (int column = 0; column <= timeColumns; ++column)
        plot.categories.push_back(fmt::format("{}%", column * 100 / timeColumns));
    for (const FileHistory &file : std::span(files).first(std::min(files.size(), mostFiles))) {
        Plot::Series &row = plot.series.emplace_back(std::filesystem::path(file.name).stem());
        for (int column = 0; column <= timeColumns; ++column)
            row.y.push_back(file.standing[(file.standing.size() - 1) * column / timeColumns]);
    }
    return plot;
}

Plot standingPlot(const Outcomes &outcomes)
{
    Plot plot{.title = "Still standing", .xTitle = "Version", .isShare = true};
    const auto add = [&](const char *name, const Suite &suite, Style style) {
        plot.series.push_back(curve(outcomes.timeline, name, suite.start, suite.standing, style));
    };
    if (outcomes.hindsight) {
        add("Optimal", outcomes.hindsight->draws.optimal(), Style::Line);
        add("Typical", outcomes.hindsight->draws.typical(), Style::Line);
        add("Worst", outcomes.hindsight->draws.worst(), Style::Line);
    }
    add("All", outcomes.all, Style::Dashes);
    plot.series.back().colour = Plot::Series::neutral;
    return plot;
}

Plot driftPlot(const Draws &draws)
{
    Plot plot{.title = "Score drift of each draw", .xTitle = "Mean standing ratio", .yTitle = "MSE"};
    Plot::Series &points = plot.series.emplace_back(Plot::Series{.style = Style::Points});
    for (const Suite &suite : draws.suites) {
        points.x.push_back(suite.meanStanding());
        points.y.push_back(suite.drift());
        points.notes.push_back(fmt::format("{} mutants", suite.members.size()));
    }
    return plot;
}

Plot scorePlot(const Outcomes &outcomes)
{
    std::vector<double> scores;
    scores.reserve(outcomes.summaries.size());
    for (const VersionSummary &summary : outcomes.summaries)
        scores.push_back(summary.score());
    Plot plot{.title = "Mutation score",
              .xTitle = "Version",
              .series = {curve(outcomes.timeline, "All mutants", 0, scores)},
              .isShare = true};
    if (outcomes.lasting) {
        const Suite &suite = outcomes.lasting->chosen;
        plot.series.push_back(curve(outcomes.timeline, "Lasting suite", suite.start, suite.score));
        plot.series.push_back(
            curve(outcomes.timeline, "Its standing part", suite.start, suite.scoreOfStanding, Style::Dashes));
    }
    return plot;
}

} // namespace

std::vector<Plot> plotsOf(const Outcomes &outcomes)
{
    if (outcomes.timeline.last() == 0)
        return {};
    std::vector plots{standingPlot(outcomes), scorePlot(outcomes)};
    if (!outcomes.isOfNetworks())
        plots.insert(plots.begin(), heatMap(outcomes.files));
    if (outcomes.hindsight && outcomes.all.standing.size() > 1)
        plots.push_back(driftPlot(outcomes.hindsight->draws));
    return plots;
}

} // namespace latentlens::history
