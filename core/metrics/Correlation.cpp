#include "core/metrics/Correlation.h"

#include "core/metrics/Mean.h"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

namespace latentlens {
namespace {

using Column = std::vector<double>;

constexpr double normalQuantile975 = 1.959963984540054;

/// The places at which every column is finite.
std::vector<std::size_t> completePlaces(std::initializer_list<Observations> columns)
{
    std::vector<std::size_t> places;
    for (std::size_t place = 0; place < columns.begin()->size(); ++place) {
        if (std::ranges::all_of(columns, [&](Observations column) { return std::isfinite(column[place]); }))
            places.push_back(place);
    }
    return places;
}

Column picked(Observations values, std::span<const std::size_t> places)
{
    Column column;
    column.reserve(places.size());
    for (const std::size_t place : places)
        column.push_back(values[place]);
    return column;
}

double dot(Observations left, Observations right)
{
    return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

Column centred(Column values)
{
    const double mean = meanOf(values);
    for (double &value : values)
        value -= mean;
    return values;
}

/// Centred and with its largest size 1, so that no square overflows. A constant column becomes zeros.
Column standardised(Column values)
{
    values = centred(std::move(values));
    double largest = 0;
    for (const double value : values)
        largest = std::max(largest, std::abs(value));
    for (double &value : values)
        value = largest > 0 ? value / largest : 0;
    return values;
}

/// Each parameter that was fitted beforehand, beyond the mean, costs one degree of freedom.
Correlation correlate(Column x, Column y, std::int64_t fitted = 0, bool ofRanks = false)
{
    Correlation result{.n = std::ssize(x)};
    x = standardised(std::move(x));
    y = standardised(std::move(y));
    const double scale = std::sqrt(dot(x, x) * dot(y, y));
    const auto freedom = double(result.n - 2 - fitted);
    if (!(scale > 0) || freedom < 0)
        return result;
    const double r = result.r = std::clamp(dot(x, y) / scale, -1.0, 1.0);
    result.p = freedom == 0 ? 1 : boost::math::ibeta(freedom / 2, 0.5, (1 - r) * (1 + r));
    const double margin = normalQuantile975 * std::sqrt((ofRanks ? 1 + r * r / 2 : 1) / (freedom - 1));
    result.low = freedom > 1 ? std::tanh(std::atanh(r) - margin) : -1;
    result.high = freedom > 1 ? std::tanh(std::atanh(r) + margin) : 1;
    return result;
}

Column averageRanks(const Column &values)
{
    Column sorted = values;
    std::ranges::sort(sorted);
    Column ranks;
    ranks.reserve(values.size());
    for (const double value : values) {
        const auto equal = std::ranges::equal_range(sorted, value);
        ranks.push_back(double(equal.begin() - sorted.begin()) + double(equal.size() + 1) / 2);
    }
    return ranks;
}

/// Zeros where the other explains all, since what is left then is only rounding.
Column residuals(Column values, const Column &standardisedOther)
{
    values = standardised(std::move(values));
    const double before = dot(values, values);
    const double slope = dot(values, standardisedOther) / dot(standardisedOther, standardisedOther);
    for (std::size_t place = 0; place < values.size(); ++place)
        values[place] -= slope * standardisedOther[place];
    return dot(values, values) > 1e-24 * before ? values : Column(values.size());
}

} // namespace

Correlation pearson(Observations x, Observations y)
{
    const std::vector places = completePlaces({x, y});
    return correlate(picked(x, places), picked(y, places));
}

Correlation spearman(Observations x, Observations y)
{
    const std::vector places = completePlaces({x, y});
    return correlate(averageRanks(picked(x, places)), averageRanks(picked(y, places)), 0, true);
}

Correlation partialCorrelation(Observations x, Observations y, Observations fixed)
{
    const std::vector places = completePlaces({x, y, fixed});
    const Column other = standardised(picked(fixed, places));
    if (dot(other, other) == 0)
        return correlate(picked(x, places), picked(y, places));
    return correlate(residuals(picked(x, places), other), residuals(picked(y, places), other), 1);
}

Correlation correlationWithinGroups(Observations x, Observations y, std::span<const int> groups)
{
    std::map<int, std::vector<std::size_t>> placesOfGroup;
    for (const std::size_t place : completePlaces({x, y}))
        placesOfGroup[groups[place]].push_back(place);
    Column offsetsX;
    Column offsetsY;
    for (const auto &[group, places] : placesOfGroup) {
        offsetsX.append_range(centred(picked(x, places)));
        offsetsY.append_range(centred(picked(y, places)));
    }
    return correlate(std::move(offsetsX), std::move(offsetsY), std::ssize(placesOfGroup) - 1);
}

double FittedLine::predictionMargin(double x) const
{
    if (n < 3)
        return undefined;
    const double t = boost::math::quantile(boost::math::students_t(double(n - 2)), 0.975);
    return t * residualDeviation * std::sqrt(1 + 1 / double(n) + (x - meanX) * (x - meanX) / squaresX);
}

FittedLine fitLine(Observations x, Observations y)
{
    const std::vector places = completePlaces({x, y});
    const Column offsetsX = centred(picked(x, places));
    Column offsetsY = centred(picked(y, places));
    FittedLine line{
        .n = std::ssize(places), .meanX = meanOf(picked(x, places)), .squaresX = dot(offsetsX, offsetsX)};
    if (!(line.squaresX > 0) || std::isinf(line.squaresX))
        return line;
    line.slope = dot(offsetsX, offsetsY) / line.squaresX;
    line.intercept = meanOf(picked(y, places)) - line.slope * line.meanX;
    for (std::size_t place = 0; place < places.size(); ++place)
        offsetsY[place] -= line.slope * offsetsX[place];
    if (line.n > 2)
        line.residualDeviation = std::sqrt(dot(offsetsY, offsetsY) / double(line.n - 2));
    return line;
}

double heldOutError(Observations x, Observations y, std::span<const int> groups)
{
    const std::vector places = completePlaces({x, y});
    double sum = 0;
    for (const int group : std::set<int>(groups.begin(), groups.end())) {
        std::vector others = places;
        std::erase_if(others, [&](std::size_t place) { return groups[place] == group; });
        const FittedLine line = fitLine(picked(x, others), picked(y, others));
        for (const std::size_t place : places)
            sum += groups[place] == group ? std::abs(line.at(x[place]) - y[place]) : 0;
    }
    return places.empty() ? undefined : sum / double(places.size());
}

double quantile(Observations values, double share)
{
    Column sorted = picked(values, completePlaces({values}));
    if (sorted.empty())
        return undefined;
    std::ranges::sort(sorted);
    const double position = share * double(sorted.size() - 1);
    const auto below = std::size_t(position);
    return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], position - double(below));
}

} // namespace latentlens
