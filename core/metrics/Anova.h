#pragma once

#include "core/metrics/algebra/LabelledVectors.h"

#include <string>
#include <vector>

namespace latentlens {

/// One-way analysis of variance. F and p are undefined for one group, and where all values are equal.
struct Anova
{
    std::vector<double> means;
    std::vector<std::int64_t> counts;
    std::int64_t residualFreedom = 0;
    double residualVariance = undefined;
    double f = undefined;
    double p = undefined;
};

/// No group is empty, and all values are finite.
Anova oneWayAnova(std::span<const std::vector<double>> groups);

/// Tukey's honestly significant difference, with Kramer's rule for groups of unequal size. Two groups share a
/// letter exactly when their means cannot be told apart, and the highest mean has "a". After z come A to Z,
/// and then a1, b1 and so on. Without residual freedom no group has a letter.
std::vector<std::vector<std::string>> tukeyLetters(const Anova &anova, double alpha);

/// The distribution of the range of so many normal values over an estimate of their deviation. The freedom
/// may be infinite.
double studentisedRangeCdf(double q, int groups, double freedom);
double studentisedRangeQuantile(double probability, int groups, double freedom);

/// The chance of an F at least as large, or undefined without freedom.
double fTail(double f, double numeratorFreedom, double denominatorFreedom);

} // namespace latentlens
