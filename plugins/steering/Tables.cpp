#include "plugins/steering/Report.h"

#include <fmt/format.h>

namespace latentlens::steering {
namespace {

using enum ValueFormat;

Value chance(double p)
{
    return std::isnan(p) ? Value(p) : p < 0.0001 ? Value("< 0.0001") : Value(fmt::format("{:.4f}", p));
}

/// Two decimals would make most angles look alike.
Value angle(double value)
{
    return fmt::format("{:.4f}", value);
}

Table rankingOf(const Report &report, const Comparison &comparison)
{
    Table table{sizeTitle(comparison.size),
                {{"Group"},
                 {"INC", Number},
                 {"Tukey"},
                 {"Deviation", Number},
                 {"Tukey"},
                 {"Added", Number},
                 {"Drift", Number},
                 {"Slope", Number},
                 {"p", Number}}};
    if (report.tests.limit)
        table.columns.push_back({"Failures", Count});
    for (const GroupSummary &group : comparison.groups) {
        const ByMeasure<Mean> &means = group.means;
        table.rows.push_back({group.group.name(), means[Inc].value, shortLetters(means[Inc].letters),
                              angle(means[Deviation].value), shortLetters(means[Deviation].letters),
                              angle(means[AddedDeviation].value), angle(means[Drift].value),
                              group.line.slope.value, chance(group.line.slope.p), double(group.failures)});
        table.rows.back().resize(table.columns.size());
    }
    return table;
}

Table testsOf(const Report &report)
{
    Table table{"Tests",
                {{"Groups"},
                 {"INC differs: p", Number},
                 {"Deviation differs: p", Number},
                 {"Intercept", Number},
                 {"Slope", Number},
                 {"p", Number},
                 {"95% over frames", Number},
                 {"Within groups", Number},
                 {"Slopes differ: p", Number}}};
    for (const Comparison &each : report.comparisons) {
        const auto [low, high] = each.pooledSlope;
        table.rows.push_back(
            {sizeTitle(each.size), chance(each.anovas[Inc].p), chance(each.anovas[Deviation].p),
             each.pooled.intercept.value, each.pooled.slope.value, chance(each.pooled.slope.p),
             std::isnan(low) ? Value(low) : Value(fmt::format("{:.2g} to {:.2g}", low, high)),
             each.grouped.commonSlope.value, chance(each.grouped.interactionP)});
    }
    return table;
}

Table sweepTable(const Report &report)
{
    Table table{"Threshold sweep",
                {{"Threshold"},
                 {"Baseline neurons", Count},
                 {"Coverage", Share},
                 {"Mean INC", Number},
                 {"Frames with INC > 0", Share},
                 {"Note"}}};
    for (const SweepStep &step : report.steps) {
        std::string note = &step == &report.chosenStep() ? "used" : "";
        if (step.threshold == report.suggestedThreshold())
            note += note.empty() ? "suggested" : ", suggested";
        table.rows.push_back({fmt::to_string(step.threshold), double(step.covered), step.coverage,
                              step.meanInc, step.wakingShare, note});
    }
    return table;
}

} // namespace

std::vector<Scalar> scalarsOf(const Report &report)
{
    std::vector<Scalar> scalars{{"Frames", double(report.seen.frames.size()), Count},
                                {"Changed frames", double(report.seen.rows.size()), Count},
                                {"Neurons", double(report.seen.baseline.total()), Count},
                                {"Threshold", fmt::to_string(report.chosenStep().threshold)},
                                {"Baseline coverage", report.chosenStep().coverage, Share},
                                {"Untouched deviation", angle(report.untouchedDeviation()), Number},
                                {"Angles", report.angles.unitName()}};
    if (report.tests.limit) {
        scalars.push_back({"Failures", double(report.failures()), Count});
        scalars.push_back({"Untouched failures", double(report.untouchedFailures()), Count});
    }
    return scalars;
}

std::vector<Table> tablesOf(const Report &report)
{
    std::vector<Table> tables;
    tables.reserve(report.comparisons.size() + 2);
    for (const Comparison &comparison : report.comparisons)
        tables.push_back(rankingOf(report, comparison));
    tables.push_back(testsOf(report));
    tables.push_back(sweepTable(report));
    return tables;
}

} // namespace latentlens::steering
