#pragma once

#include "core/data/transforms/Conditions.h"
#include "core/metrics/PairedShares.h"
#include "core/release/Release.h"
#include "core/release/comparison/ComparisonPairing.h"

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

    /// Undefined, and not 0, where nothing is paired.
    double ifPaired(std::int64_t count) const { return paired > 0 ? double(count) : undefined; }
    PairedChange change() const { return pairedChange(paired, fixed, broken); }
};

struct ComparedSet
{
    int setBefore = 0;
    int setAfter = 0;
    ComparedFigures overall; ///< Has the set's name.
    std::vector<ComparedFigures> perClass;
    std::vector<RowPair> broken;
    std::vector<RowPair> fixed;
    std::vector<RowPair> pairs;
};

struct Comparison
{
    const Release &before;
    const Release &after;
    std::vector<ComparedSet> sets; ///< Training comes last.
    std::vector<Finding> differences;
};

/// Sets and classes are matched by name. Samples are paired if pairRows() finds them and their labels and
/// pixels are the same. Both sides are scored with the later one's settings.
Comparison compareReleases(const Release &before, const Release &after, bool isOrderStated,
                           Progress &progress);

/// In points: "+1.20 (-0.40 to +2.80)".
std::string describeChange(const PairedChange &change);

Result comparisonResult(const Comparison &comparison, Context &context);
/// Each side's accuracy under the conditions asked for, or else under those that both projects hold.
void addConditions(Result &result, const Comparison &comparison, std::span<const Condition> asked,
                   DeviceChoice device, Progress &progress);

} // namespace latentlens
