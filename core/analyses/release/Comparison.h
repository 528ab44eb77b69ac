#pragma once

#include "core/analyses/release/Release.h"
#include "core/metrics/PairedShares.h"

namespace latentlens {

/// Each side's figures are of all its samples. The rest are of the samples that both have.
struct ComparedFigures
{
    std::string name;
    Dispersion before;
    Dispersion after;
    std::int64_t paired = 0;
    std::int64_t broken = 0;
    std::int64_t fixed = 0;

    PairedChange change() const { return pairedChange(paired, fixed, broken); }
};

struct RowPair
{
    int before = 0;
    int after = 0;
};

struct ComparedSet
{
    int setBefore = 0;
    int setAfter = 0;
    ComparedFigures overall; ///< Has the set's name.
    std::vector<ComparedFigures> perClass;
    std::vector<RowPair> broken;
    std::vector<RowPair> fixed;
};

struct Comparison
{
    const Release &before;
    const Release &after;
    std::vector<ComparedSet> sets; ///< Training comes last.
    std::vector<Finding> differences;
};

/// Sets and classes are matched by name. Samples are paired if their keys, labels and pixels are the same.
/// Both sides are scored with the later one's settings.
Comparison compareReleases(const Release &before, const Release &after, Progress &progress);

Result comparisonResult(const Comparison &comparison, Context &context);

} // namespace latentlens
