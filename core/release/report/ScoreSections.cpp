#include "core/base/Text.h"
#include "core/data/readers/CasePack.h"
#include "core/diagnosis/Detector.h"
#include "core/release/Release.h"
#include "core/release/report/CloudFigure.h"
#include "core/release/report/Sections.h"
#include "core/release/report/SvgPlot.h"
#include "core/study/ScoreReport.h"

#include <fmt/format.h>

namespace latentlens {
namespace {

using enum ValueFormat;

Plot classBars(const ReportSource &source, bool showsRatio)
{
    Plot plot{.kind = Plot::Kind::Bars,
              .title = showsRatio ? "LSCD over that of training, with 95% intervals" : "LSCD by class",
              .yTitle = showsRatio ? "LSCD ratio" : "Mean distance to the class's training centroid",
              .categories = source.study.classNames};
    for (int set = showsRatio ? 1 : 0; set < source.study.setCount(); ++set) {
        Plot::Series series{.name = source.study.sets[set].name, .colour = set};
        for (const Dispersion &dispersion : source.scores.sets[set].dispersion.perClass) {
            series.y.push_back(showsRatio ? dispersion.ratio : dispersion.lscd);
            series.lower.push_back(showsRatio ? dispersion.ratioLow : undefined);
            series.upper.push_back(showsRatio ? dispersion.ratioHigh : undefined);
        }
        plot.series.push_back(std::move(series));
    }
    return plot;
}

Table diagnosedClasses(const ReportSource &source, int set)
{
    const Diagnosis diagnosis = diagnoseSet(source.study, source.scores, set, source.device, source.progress);
    Table table{fmt::format("{}, with the class that stands out most first", source.study.sets[set].name),
                {
                    {"Class"},
                    {"Count", Count},
                    {"Accuracy", Share},
                    {"LSCD", Number},
                    {"Ratio (95% CI)", Number},
                }};
    for (const Detector &detector : detectors())
        table.columns.push_back({detector.title, Count});
    table.columns.push_back({"Diagnosis"});
    for (const int label : diagnosis.ranking) {
        const ClassDiagnosis &found = diagnosis.perClass[label];
        // A campaign need not cover every class.
        if (found.dispersion.count == 0 && source.study.sets[set].format == campaignFormat)
            continue;
        table.rows.push_back({source.study.classNames[label], double(found.dispersion.count),
                              found.dispersion.accuracy, found.dispersion.lscd,
                              describeRatio(found.dispersion)});
        for (const Detection &detection : diagnosis.detections)
            table.rows.back().emplace_back(
                detection.obstacle.empty()
                    ? double(detection.rows(label, source.study.tables[set]->labels).size())
                    : undefined);
        table.rows.back().emplace_back(found.sentence);
    }
    return table;
}

Table findingTable(const ReportSource &source, Finding::Severity severity, const char *title)
{
    std::vector<Finding> findings = source.study.findings;
    findings.append_range(scoreFindings(source.study, source.scores));
    Table table{title, {{""}}};
    for (const Finding &finding : findings) {
        if (finding.severity == severity)
            table.rows.push_back({finding.message});
    }
    return table;
}

std::vector<Scalar> settingsOf(const ReportSource &source)
{
    const LoadedStudy &study = source.study;
    const ScoreSettings &settings = source.scores.settings;
    std::vector<Scalar> scalars = describeStudy(study);
    if (!study.model.empty())
        scalars.insert(scalars.begin() + 1, {"SHA-256 of the model", study.modelHash});
    scalars.push_back({"Hash of project", contentHashOf(study)});
    scalars.push_back({"Dimensions", double(study.training().vectors.cols()), Count});
    scalars.push_back({"Centroids", settings.centroids == CentroidRule::AllSamples
                                        ? "From all training samples"
                                        : "From the correctly classified training samples"});
    scalars.push_back({"Seed of the intervals", std::to_string(settings.seed)});
    scalars.push_back(givenSettings(study.settings));
    return scalars;
}

} // namespace

html::Section overviewSection(const ReportSource &source)
{
    const Layout layout = computeLayout(source.study, source.scores, {.dimensions = 2}, nullptr,
                                        source.device, source.progress);
    return {
        "Overview",
        html::element("p", "Latent Space Class Dispersion (LSCD) is the mean distance of a class's samples "
                           "from its training centroid. A ratio under 1 means that a set stays closer to "
                           "the typical case than training does, and so tests less.") +
            html::of(findingTable(source, Finding::Severity::Warning, "Warnings")) +
            html::of(overviewTable(source.study, source.scores)) +
            html::of(adequacyTable(source.study, source.scores)) + html::cloudFigure(source.study, layout)};
}

html::Section classSection(const ReportSource &source)
{
    std::string markup = html::plotFigure(classBars(source, false));
    if (source.study.setCount() > 1)
        markup += html::plotFigure(classBars(source, true));
    for (int set = 1; set < source.study.setCount(); ++set)
        markup += html::of(diagnosedClasses(source, set), SIZE_MAX);
    return {"Classes", markup};
}

html::Section provenanceSection(const ReportSource &source)
{
    constexpr std::size_t mostSkipped = 200;
    Table sets{"Sets", {{"Set"}, {"File"}, {"Format"}, {"Skipped", Count}, {"Hash of the content"}}};
    for (int index = 0; const StudySet &set : source.study.sets)
        sets.rows.push_back({set.name, set.path.filename().string(), set.format,
                             double(source.study.tables[index++]->skipped.size()), set.contentHash});
    Table skipped = skippedTable(source.study, mostSkipped);
    skipped.title = "Samples that are in no figure";
    std::string limits;
    for (const char *limit :
         {"LSCD is in the units of this layer of this model. Between models, only its ratio compares.",
          "A high LSCD does not prove a good test set: wrong labels and invalid images raise it too.",
          "Intervals cover the chance of sampling. They do not cover a set that is unlike real use.",
          "The diagnosis is by rules of thumb. Leaks are equal or nearly equal samples only.",
          "Corner cases are searched for, so their number is no failure rate.",
          "Only an audit says what share of the corner cases is real.",
          "The figures are those of the files with these hashes, as the project stored them."})
        limits += html::element("li", limit);
    return {"Inputs and limits",
            html::of(settingsOf(source)) + html::of(sets) +
                (skipped.rows.empty() ? html::element("p", "No sample was skipped.") : html::of(skipped)) +
                html::of(findingTable(source, Finding::Severity::Note, "Notes")) +
                html::element("h3", "Limits") + "<ul>" + limits + "</ul>"};
}

} // namespace latentlens
