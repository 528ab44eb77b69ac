#pragma once

#include "core/metrics/Anova.h"
#include "core/metrics/Regression.h"
#include "plugins/steering/Experiment.h"

namespace latentlens::steering {

enum Measure : std::uint8_t { Inc, Deviation, AddedDeviation, Drift };
inline constexpr std::array allMeasures{Inc, Deviation, AddedDeviation, Drift};

template <typename T>
using ByMeasure = std::array<T, allMeasures.size()>;

/// The middle 95% of a bootstrap over frames, which keeps each frame's rows together.
struct Interval
{
    double low = undefined;
    double high = undefined;
};

struct Mean
{
    double value = undefined;
    Interval interval;
    std::vector<std::string> letters;
};

struct GroupSummary
{
    Group group;
    std::size_t firstRow = 0;
    ByMeasure<Mean> means;
    Regression line; ///< Deviation on INC.
    GroupedRegression::Terms terms;
    bool isReference = false;
    std::int64_t failures = 0;
};

/// The groups of one size, compared with each other.
struct Comparison
{
    int size = 0;
    std::vector<GroupSummary> groups; ///< By falling INC, and then deviation.
    ByMeasure<Anova> anovas;          ///< Their groups, like those of `grouped`, are in the design's order.
    Regression pooled;
    Interval pooledSlope;
    GroupedRegression grouped;
};

struct TestSettings
{
    std::int64_t step = 0; ///< The column of INC.
    double alpha = 0.05;
    int resamples = 1000;
    std::optional<double> limit; ///< A larger deviation is a failure.
};

std::vector<Comparison> compareGroups(const Design &design, const Observations &seen,
                                      const TestSettings &settings, Progress &progress);

} // namespace latentlens::steering
