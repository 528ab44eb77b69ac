#pragma once

#include "core/analyses/Result.h"
#include "plugins/steering/Angles.h"
#include "plugins/steering/Statistics.h"
#include "plugins/steering/Sweep.h"

namespace latentlens::steering {

/// A finished study: all that is shown of it comes from this.
struct Report
{
    Design design;
    Angles angles;
    TestSettings tests;
    std::vector<NeuronLayer> layers;
    Observations seen;
    std::vector<SweepStep> steps;
    std::vector<Comparison> comparisons;
    std::vector<Finding> findings;

    const SweepStep &chosenStep() const { return steps[tests.step]; }
    double suggestedThreshold() const;
    int incOf(std::size_t row) const { return seen.inc(std::int64_t(row), tests.step); }
    Group groupOf(std::size_t row) const { return design.groups[row / seen.rowsPerGroup]; }
    std::string frameOf(std::size_t row) const
    {
        return design.log.images->key(seen.rows[row].untouched.sample);
    }
    double untouchedDeviation() const;
    std::int64_t untouchedFailures() const;
    std::int64_t failures() const;
    /// Each group's few rows to which the change added the most deviation, the worst first.
    std::vector<std::size_t> worstRows(const Comparison &comparison) const;
};

/// "Single changes", "Pairs", "Triples", "Groups of 4".
std::string sizeTitle(int size);
/// "ab", or "a–f" for a longer run.
std::string shortLetters(std::span<const std::string> letters);

/// Each comparison has these plots, one table and one set of images, in its own order. The sweep's plot and
/// table come last, and the table of tests before that.
enum PlotPlace : std::uint8_t { IncBars, DeviationBars, Scatter, PlotsPerComparison };

std::vector<Scalar> scalarsOf(const Report &report);
std::vector<Table> tablesOf(const Report &report);
std::vector<Plot> plotsOf(const Report &report);
std::vector<ImageSet> picturesOf(const Report &report, Progress &progress);
std::string jsonOf(const Report &report, const std::map<std::string, double> &seconds);

/// Every row, as JSON if the name ends in .json and otherwise as CSV.
void writeRows(const Report &report, const std::filesystem::path &file, Progress &progress);

} // namespace latentlens::steering
