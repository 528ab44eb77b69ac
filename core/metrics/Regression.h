#pragma once

#include "core/metrics/algebra/LabelledVectors.h"

#include <vector>

// Least squares of y on x, alone and with groups. All values are finite.
namespace latentlens {

struct Coefficient
{
    double value = undefined;
    double standardError = undefined;
    double p = undefined; ///< Of the two-sided t-test against 0.
};

/// y ~ x. Undefined where x is constant.
struct Regression
{
    Coefficient intercept;
    Coefficient slope;
    double rSquared = undefined;
};

Regression regress(std::span<const double> x, std::span<const double> y);

/// y ~ x + group, and y ~ x * group in treatment coding.
struct GroupedRegression
{
    struct Terms
    {
        Coefficient offset;      ///< The group's intercept less the reference's.
        Coefficient interaction; ///< Its slope less the reference's.
    };

    Coefficient commonSlope; ///< Of y ~ x + group.
    int reference = -1;      ///< The first group in which x varies, or -1.
    Regression ofReference;  ///< With the errors and the R squared of the whole of y ~ x * group.
    /// Undefined for the reference, and for a group in which x is constant.
    std::vector<Terms> terms;
    /// Whether the slopes differ at all: the test of the second model against the first.
    double interactionF = undefined;
    double interactionP = undefined;
};

/// One list of x and one of y for each group, none of them empty.
GroupedRegression regressByGroup(std::span<const std::vector<double>> x,
                                 std::span<const std::vector<double>> y);

} // namespace latentlens
