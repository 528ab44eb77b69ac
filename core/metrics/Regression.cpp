#include "core/metrics/Regression.h"

#include "core/metrics/Mean.h"

#include "core/metrics/Anova.h"

#include <algorithm>
#include <cmath>

namespace latentlens {
namespace {

struct Moments
{
    Moments(std::span<const double> x, std::span<const double> y)
        : count(double(x.size()))
        , meanX(meanOf(x))
        , meanY(meanOf(y))
    {
        for (std::size_t point = 0; point < x.size(); ++point) {
            xx += (x[point] - meanX) * (x[point] - meanX);
            xy += (x[point] - meanX) * (y[point] - meanY);
            yy += (y[point] - meanY) * (y[point] - meanY);
        }
    }

    bool hasSlope() const { return xx > 0; }
    double slope() const { return xy / xx; }
    double intercept() const { return meanY - slope() * meanX; }
    /// The variances of the two, for a residual variance of 1.
    double slopeSpread() const { return 1 / xx; }
    double interceptSpread() const { return 1 / count + meanX * meanX / xx; }
    double residualSquares() const { return hasSlope() ? std::max(0.0, yy - xy * slope()) : yy; }

    double count;
    double meanX;
    double meanY;
    double xx = 0;
    double xy = 0;
    double yy = 0;
};

struct Residuals
{
    double squares = 0;
    double freedom = 0;

    Coefficient test(double value, double spread) const
    {
        const double error = freedom > 0 ? std::sqrt(spread * squares / freedom) : undefined;
        return {value, error, fTail(std::pow(value / error, 2), 1, freedom)};
    }

    Regression lineOf(const Moments &points, double totalSquares) const
    {
        return {test(points.intercept(), points.interceptSpread()),
                test(points.slope(), points.slopeSpread()), 1 - squares / totalSquares};
    }
};

} // namespace

Regression regress(std::span<const double> x, std::span<const double> y)
{
    const Moments points(x, y);
    if (!points.hasSlope())
        return {};
    return Residuals{points.residualSquares(), points.count - 2}.lineOf(points, points.yy);
}

GroupedRegression regressByGroup(std::span<const std::vector<double>> x,
                                 std::span<const std::vector<double>> y)
{
    GroupedRegression result{.terms = std::vector<GroupedRegression::Terms>(x.size())};
    std::vector<Moments> groups;
    std::vector<double> everyY;
    Moments within({}, {});
    Residuals separate;
    for (std::size_t group = 0; group < x.size(); ++group) {
        const Moments &points = groups.emplace_back(x[group], y[group]);
        everyY.append_range(y[group]);
        within.xx += points.xx;
        within.xy += points.xy;
        within.yy += points.yy;
        separate.squares += points.residualSquares();
        separate.freedom += points.count - (points.hasSlope() ? 2 : 1);
    }
    const auto reference = std::ranges::find_if(groups, &Moments::hasSlope);
    if (reference == groups.end())
        return result;

    const Residuals parallel{within.residualSquares(), double(everyY.size() - groups.size()) - 1};
    result.commonSlope = parallel.test(within.slope(), within.slopeSpread());
    result.reference = int(reference - groups.begin());
    result.ofReference = separate.lineOf(*reference, Moments(everyY, everyY).yy);
    for (auto points = reference + 1; points != groups.end(); ++points) {
        if (points->hasSlope())
            result.terms[points - groups.begin()] = {
                separate.test(points->intercept() - reference->intercept(),
                              points->interceptSpread() + reference->interceptSpread()),
                separate.test(points->slope() - reference->slope(),
                              points->slopeSpread() + reference->slopeSpread())};
    }
    const double furtherSlopes = parallel.freedom - separate.freedom;
    if (furtherSlopes > 0 && separate.freedom > 0)
        result.interactionF = std::max(0.0, parallel.squares - separate.squares) / furtherSlopes /
                              (separate.squares / separate.freedom);
    result.interactionP = fTail(result.interactionF, furtherSlopes, separate.freedom);
    return result;
}

} // namespace latentlens
