#include "widgets/pages/mutation/StudyPlots.h"

#include "core/mutation/correlation/CorrelationReport.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace latentlens {
namespace {

using Series = Plot::Series;

/// Over the range of the x. It stops where a share does, so that it never widens the axis much.
Series curveOver(std::vector<double> x, const std::function<double(double)> &curve, int colour)
{
    constexpr int steps = 100;
    Series series{.style = Series::Style::Dashes, .colour = colour};
    std::erase_if(x, [](double value) { return !std::isfinite(value); });
    if (x.empty())
        return series;
    const auto [low, high] = std::ranges::minmax(x);
    for (int step = 0; step <= steps; ++step) {
        series.x.push_back(std::lerp(low, high, double(step) / steps));
        const double y = curve(series.x.back());
        series.y.push_back(y >= 0 && y <= 1 ? y : undefined);
    }
    return series;
}

Series lineOver(const std::vector<double> &x, const FittedLine &line, int colour)
{
    return curveOver(x, [&](double value) { return line.at(value); }, colour);
}

/// A set has the colour that it has on the other pages.
int colourOfSet(const MutantScores &scores, int pooledSet)
{
    const ScoredSet &set = scores.sets[pooledSet + 1];
    return set.kind == ScoredSet::Kind::Project ? set.sources.front() : int(scores.studySets.size());
}

Plot setScatter(const DataSetView &view, double SetPoint::*member)
{
    Plot plot{.yTitle = "Mean mutation score", .isShare = true};
    std::vector<double> x;
    std::vector<double> y;
    for (const SetPoint &set : view.sets) {
        if (plot.series.empty() || plot.series.back().name != titleOf(set.kind))
            plot.series.push_back(
                {.name = titleOf(set.kind), .style = Series::Style::Points, .colour = int(set.kind)});
        x.push_back(set.*member * (member == &SetPoint::accuracy ? 100 : 1));
        y.push_back(set.mutationScore);
        plot.series.back().x.push_back(x.back());
        plot.series.back().y.push_back(y.back());
        plot.series.back().notes.push_back(set.name);
    }
    const FittedLine line = fitLine(x, y);
    plot.series.push_back(lineOver(x, line, Series::neutral));
    for (const int side : {-1, 1})
        plot.series.push_back(curveOver(
            x, [&](double value) { return line.at(value) + side * line.predictionMargin(value); },
            Series::neutral));
    plot.series.back().name = "Line, 95% band";
    return plot;
}

} // namespace

std::vector<PointGroup> groupPoints(const CorrelationStudy &study, ColourPointsBy colourBy)
{
    std::vector<PointGroup> groups;
    for (int set = 0; colourBy == ColourPointsBy::Set && set < std::ssize(study.points.sets); ++set)
        groups.push_back({study.points.sets[set], colourOfSet(study.scores, set)});
    for (int index = 0; index < std::ssize(study.points.points); ++index) {
        const StudyPoint &point = study.points.points[index];
        const std::string &name =
            colourBy == ColourPointsBy::Set ? study.points.sets[point.set] : point.fault;
        const auto group = std::ranges::find(groups, name, &PointGroup::name);
        if (group == groups.end())
            groups.push_back({name, int(groups.size()) + 1, {index}});
        else
            group->points.push_back(index);
    }
    return groups;
}

Plot scatterPlot(const CorrelationStudy &study, int score, std::span<const PointGroup> groups,
                 ColourPointsBy colourBy)
{
    const ScoreAgreement &agreement = study.agreements[score];
    const bool isShare = agreement.score == "accuracy";
    const double scale = isShare ? 100 : 1;
    Plot plot{.title = scoreTitle(agreement.score) + ": " + describeCorrelation(agreement.pooled.pearson),
              .xTitle = scoreTitle(agreement.score) + (isShare ? ", %" : ""),
              .yTitle = "Mutation score",
              .isShare = true};
    if (study.points.sets.size() > 1 && !std::isnan(agreement.withinSets.r))
        plot.title += fmt::format("; within sets {:.2f}", agreement.withinSets.r);
    std::vector<double> all;
    for (const PointGroup &group : groups) {
        Series series{.style = Series::Style::Points, .colour = group.colour};
        for (const int index : group.points) {
            const StudyPoint &point = study.points.points[index];
            series.x.push_back(scale * point.scores[score]);
            series.y.push_back(point.mutationScore);
            series.notes.push_back(point.name + " on " + study.points.sets[point.set]);
        }
        all.append_range(series.x);
        plot.series.push_back(std::move(series));
    }
    plot.series.push_back(
        curveOver(all, [&](double x) { return agreement.line.at(x / scale); }, Series::neutral));
    for (std::size_t group = 0; colourBy == ColourPointsBy::Set && groups.size() > 1 && group < groups.size();
         ++group) {
        const Series &points = plot.series[group];
        plot.series.push_back(lineOver(points.x, fitLine(points.x, points.y), points.colour));
    }
    return plot;
}

Plot heatMapPlot(const CorrelationStudy &study, int set)
{
    Plot plot{.kind = Plot::Kind::HeatMap, .title = "Mutation score, %", .categories = study.classNames};
    for (const ScoredMutant &scored : study.scores.mutants) {
        Series row{.name = scored.mutant.title()};
        for (const ModelFigures &figures : scored.sets[set + 1].perClass)
            row.y.push_back(std::round(1000 * figures.mutationScore()) / 10);
        plot.series.push_back(std::move(row));
    }
    return plot;
}

std::vector<Plot> dataSetPlots(const DataSetView &view)
{
    std::vector<Plot> plots{setScatter(view, &SetPoint::lscd), setScatter(view, &SetPoint::accuracy)};
    plots[0].title = "LSCD: " + describeCorrelation(view.pearson);
    plots[0].xTitle = "The original's LSCD";
    plots[1].title = "Accuracy: " + describeCorrelation(view.accuracyPearson);
    plots[1].xTitle = "The original's accuracy, %";
    return plots;
}

} // namespace latentlens
