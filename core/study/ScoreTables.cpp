#include "core/study/ScoreReport.h"

#include "core/extraction/InputSettings.h"
#include "core/study/Features.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace latentlens {
namespace {

using enum ValueFormat;

std::vector<Table::Column> dispersionColumns(const std::string &first)
{
    return {{first}, {"Count", Count}, {"Accuracy", Share}, {"LSCD", Number}, {"Ratio (95% CI)", Number}};
}

std::vector<Value> dispersionRow(const std::string &name, const Dispersion &dispersion)
{
    return {name, double(dispersion.count), dispersion.accuracy, dispersion.lscd, describeRatio(dispersion)};
}

Table classTable(const ScoreReport &report, int set)
{
    Table table{fmt::format("Classes of {}", report.study.sets[set].name), dispersionColumns("Class")};
    for (int index = 0; index < report.study.classCount(); ++index)
        table.rows.push_back(dispersionRow(report.study.classNames[index],
                                           report.scores.sets[set].dispersion.perClass[index]));
    return table;
}

Table groupTable(const ScoreReport &report, int set)
{
    const SampleColumn &groups = report.groups->groups;
    Table table{.title = fmt::format("{} by {}", report.study.sets[set].name, groups.name),
                .columns = {{groups.name}, {"Count", Count}, {"Accuracy", Share}, {"Mean distance", Number}},
                .printedRows = 200};
    for (std::size_t group = 0; const GroupFigures &figures : report.groups->sets[set]) {
        if (const std::string &value = groups.values[group++]; figures.count > 0)
            table.rows.push_back({value, double(figures.count), figures.accuracy, figures.distance});
    }
    return table;
}

Table diagnosisTable(const LoadedStudy &study, int set, const Diagnosis &diagnosis)
{
    Table table{fmt::format("What stands out in {}", study.sets[set].name), {{"Class"}, {"Diagnosis"}}};
    for (const int index : diagnosis.ranking) {
        if (!diagnosis.perClass[index].symptoms.empty())
            table.rows.push_back({study.classNames[index], diagnosis.perClass[index].sentence});
    }
    if (std::ssize(table.rows) < study.classCount())
        table.rows.push_back({table.rows.empty() ? "all classes" : "the others", "Nothing stands out."});
    return table;
}

/// Adds a row unless no set has a value for it.
void addRow(Table &table, const std::string &title, ValueFormat format,
            const std::function<double(int)> &valueOfSet)
{
    std::vector<Value> row{title};
    bool any = false;
    for (int set = 0; set + 1 < std::ssize(table.columns); ++set) {
        const double value = valueOfSet(set);
        any = any || !std::isnan(value);
        row.emplace_back(formatValue(value, format));
    }
    if (any)
        table.rows.push_back(std::move(row));
}

void addSurpriseCoverage(Table &table, const StudyScores &scores)
{
    for (const auto rule : {SurpriseBuckets::Rule::FixedUpper, SurpriseBuckets::Rule::OwnRange}) {
        SurpriseBuckets buckets = scores.settings.buckets;
        buckets.rule = rule;
        const bool isFixed = rule == SurpriseBuckets::Rule::FixedUpper;
        const auto coverage = [&](int set) {
            return surpriseCoverage(scores.sets[set].values("dsa"), buckets);
        };
        addRow(table, isFixed ? fmt::format("DSC, 0 to {}", buckets.upper) : "DSC, own range", Share,
               [&](int set) { return coverage(set).share; });
        if (isFixed)
            addRow(table, fmt::format("DSA above {}", buckets.upper), Count, [&](int set) {
                return std::isnan(coverage(set).share) ? undefined : double(coverage(set).aboveUpper);
            });
    }
}

} // namespace

std::string describeRatio(const Dispersion &dispersion)
{
    std::string ratio = formatValue(dispersion.ratio, Number);
    if (std::isnan(dispersion.ratioLow))
        return ratio;
    return fmt::format("{} ({} to {})", ratio, formatValue(dispersion.ratioLow, Number),
                       formatValue(dispersion.ratioHigh, Number));
}

ScoreSummary summarise(const SampleScore &score, std::span<const float> values, const SampleTable &table)
{
    ScoreSummary summary;
    double sum = 0;
    for (const float value : values) {
        summary.undefinedCount += std::isnan(value);
        sum += std::isnan(value) ? 0 : value;
        summary.minimum = std::fmin(summary.minimum, value);
        summary.maximum = std::fmax(summary.maximum, value);
    }
    if (summary.undefinedCount == std::ssize(values))
        return summary;
    summary.mean = sum / double(std::ssize(values) - summary.undefinedCount);
    if (ordersTests(score, table))
        summary.apfd = apfd(testOrder(values, score.first), table.labels, table.predictions);
    return summary;
}

std::vector<Scalar> describeStudy(const Study &study)
{
    if (study.model.empty())
        return {{"Model", "none: ready-made vectors"}};
    return {{"Model", fmt::format("{} ({})", study.model.filename().string(), study.modelFormat)},
            {"Device", study.device},
            {"Layer", study.layer},
            {"Features", describeFeatures(study)},
            {"Input", describePreprocessing(study.preprocessing)}};
}

Table overviewTable(const LoadedStudy &study, const StudyScores &scores)
{
    const bool fromAll = scores.settings.centroids == CentroidRule::AllSamples;
    Table table{fmt::format("Sets, with centroids from {} training samples", fromAll ? "all" : "the correct"),
                dispersionColumns("Set")};
    table.columns.push_back({"Classes", Count});
    for (int set = 0; set < study.setCount(); ++set) {
        const SetDispersion &dispersion = scores.sets[set].dispersion;
        table.rows.push_back(dispersionRow(study.sets[set].name, dispersion.overall));
        table.rows.back().emplace_back(
            fmt::format("{} of {}", dispersion.classesCovered, study.classCount()));
    }
    return table;
}

Table adequacyTable(const LoadedStudy &study, const StudyScores &scores)
{
    Table table{"Further scores", {{"Score"}}};
    for (const StudySet &set : study.sets)
        table.columns.push_back({set.name, Number});
    addSurpriseCoverage(table, scores);
    for (const char *name : coverageNames) {
        std::string title = name;
        std::ranges::transform(title, title.begin(), [](char letter) { return char(letter - 'a' + 'A'); });
        addRow(table, title, Share, [&](int set) {
            return scores.sets[set].coverage.contains(name) ? scores.sets[set].coverage.at(name) : undefined;
        });
    }
    for (const SampleScore &score : sampleScores().subspan(1)) {
        std::vector<ScoreSummary> summaries(study.setCount());
        for (int set = 0; set < study.setCount(); ++set)
            summaries[set] = summarise(score, scores.sets[set].values(score.name), *study.tables[set]);
        addRow(table, fmt::format("{}, mean", score.title), Number,
               [&](int set) { return summaries[set].mean; });
        addRow(table, fmt::format("{}, APFD of its order", score.title), Share,
               [&](int set) { return summaries[set].apfd; });
        addRow(table, fmt::format("{}, samples without one", score.title), Count, [&](int set) {
            return summaries[set].undefinedCount > 0 ? double(summaries[set].undefinedCount) : undefined;
        });
    }
    return table;
}

Table skippedTable(const LoadedStudy &study, std::size_t most)
{
    Table table{"Skipped", {{"Set"}, {"Sample"}, {"Reason"}}};
    for (int set = 0; set < study.setCount(); ++set) {
        const std::vector<SkippedSample> &skipped = study.tables[set]->skipped;
        for (const SkippedSample &sample : std::span(skipped).first(std::min(most, skipped.size())))
            table.rows.push_back({study.sets[set].name, sample.path, sample.reason});
        if (skipped.size() > most)
            table.rows.push_back({study.sets[set].name, fmt::format("and {} more", skipped.size() - most),
                                  "analyze --json lists them all."});
    }
    return table;
}

std::vector<Table> scoreTables(const ScoreReport &report)
{
    std::vector<Table> tables;
    for (int set = report.study.setCount() > 1 ? 1 : 0; set < report.study.setCount(); ++set) {
        tables.push_back(classTable(report, set));
        if (report.groups)
            tables.push_back(groupTable(report, set));
        if (report.diagnoses.contains(set))
            tables.push_back(diagnosisTable(report.study, set, report.diagnoses.at(set)));
    }
    tables.push_back(skippedTable(report.study, 20));
    tables.push_back(adequacyTable(report.study, report.scores));
    tables.push_back(overviewTable(report.study, report.scores));
    std::erase_if(tables, [](const Table &table) { return table.rows.empty(); });
    return tables;
}

} // namespace latentlens
