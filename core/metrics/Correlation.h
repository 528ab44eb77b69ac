#pragma once

#include "core/metrics/algebra/LabelledVectors.h"

#include <vector>

// In all of these, a point with a value that is not finite is left out.
namespace latentlens {

using Observations = std::span<const double>;

/// Undefined for fewer than two points, and where either side is constant.
struct Correlation
{
    double r = undefined;
    double p = undefined; ///< Two-sided.
    /// The 95% interval, by Fisher's transformation.
    double low = undefined;
    double high = undefined;
    std::int64_t n = 0;
};

/// With the exact p for normal data.
Correlation pearson(Observations x, Observations y);

/// Ties share their mean rank. The p is from Student's t, and the interval has Bonett and Wright's variance.
Correlation spearman(Observations x, Observations y);

/// Pearson's r of what is left of x and y once a line through `fixed` is taken from each.
Correlation partialCorrelation(Observations x, Observations y, Observations fixed);

/// Pearson's r of each point's offset from the means of its own group: what pooling cannot have made.
Correlation correlationWithinGroups(Observations x, Observations y, std::span<const int> groups);

/// Least squares. Undefined unless two points differ in x.
struct FittedLine
{
    double slope = undefined;
    double intercept = undefined;
    std::int64_t n = 0;
    double meanX = undefined;
    double squaresX = undefined; ///< About the mean.
    double residualDeviation = undefined;

    double at(double x) const { return intercept + slope * x; }
    /// A new point at x lies within this of the line with a chance of 95%. Undefined below three points.
    double predictionMargin(double x) const;
};

FittedLine fitLine(Observations x, Observations y);

/// The mean absolute error in y when each group in turn is estimated by a line through the others. Undefined
/// if some group leaves no line.
double heldOutError(Observations x, Observations y, std::span<const int> groups);

/// Interpolates linearly, as NumPy does.
double quantile(Observations values, double share);

} // namespace latentlens
