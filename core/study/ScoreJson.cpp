#include "core/study/ScoreReport.h"

#include "core/base/Json.h"
#include "core/metrics/Summaries.h"
#include "core/model/PreprocessingJson.h"

#include <cmath>

namespace latentlens {
namespace {

Json dispersionJson(const Dispersion &dispersion)
{
    return {{"count", dispersion.count},
            {"accuracy", dispersion.accuracy},
            {"lscd", dispersion.lscd},
            {"lscd_ratio", dispersion.ratio},
            {"lscd_ratio_interval",
             std::isnan(dispersion.ratioLow) ? Json() : Json{dispersion.ratioLow, dispersion.ratioHigh}}};
}

Json diagnosisJson(const LoadedStudy &study, int set, const ClassDiagnosis &diagnosis)
{
    const SampleKeys &keys = study.tables[set]->keys;
    Json json{{"sentence", diagnosis.sentence},
              {"rank", diagnosis.rank},
              {"symptoms", Json::array()},
              {"misclassified_share", diagnosis.misclassifiedShare},
              {"rival", diagnosis.rival == noClass ? Json() : Json(study.className(diagnosis.rival))},
              {"rival_share", diagnosis.rivalShare},
              {"label_errors", Json::array()},
              {"leaks", Json::array()}};
    for (const Symptom symptom : diagnosis.symptoms)
        json["symptoms"].push_back(symptomCode(symptom));
    for (const LabelError &error : diagnosis.labelErrors)
        json["label_errors"].push_back(
            {{"sample", keys[error.row]}, {"suggested", study.className(error.suggestedClass)}});
    for (const Leak &leak : diagnosis.leaks)
        json["leaks"].push_back({{"sample", keys[leak.row]},
                                 {"training_sample", study.training().keys[leak.trainingRow]},
                                 {"same_pixels", leak.sameContent}});
    return json;
}

void addSurpriseCoverage(Json &json, std::span<const float> surprises, SurpriseBuckets buckets)
{
    json["dsc"] = surpriseCoverage(surprises, buckets).share;
    if (surprises.empty())
        return;
    buckets.rule = SurpriseBuckets::Rule::FixedUpper;
    json["dsc_fixed"] = surpriseCoverage(surprises, buckets).share;
    json["dsa_above_upper"] = surpriseCoverage(surprises, buckets).aboveUpper;
    buckets.rule = SurpriseBuckets::Rule::OwnRange;
    json["dsc_own_range"] = surpriseCoverage(surprises, buckets).share;
}

void addFurtherScores(Json &json, const ScoreReport &report, int set)
{
    const SetScores &scores = report.scores.sets[set];
    addSurpriseCoverage(json, scores.values("dsa"), report.scores.settings.buckets);
    for (const char *name : coverageNames) {
        if (report.metrics.contains(name))
            json[name] = scores.coverage.contains(name) ? scores.coverage.at(name) : undefined;
    }
    for (const SampleScore &score : sampleScores()) {
        if (!report.metrics.contains(score.name))
            continue;
        const ScoreSummary summary = summarise(score, scores.values(score.name), *report.study.tables[set]);
        json[score.name] = scores.values(score.name).empty() ? Json()
                                                             : Json{{"mean", summary.mean},
                                                                    {"min", summary.minimum},
                                                                    {"max", summary.maximum},
                                                                    {"undefined", summary.undefinedCount},
                                                                    {"apfd", summary.apfd}};
    }
}

Json confusionJson(const LoadedStudy &study, const SampleTable &table)
{
    Json cells = Json::array();
    for (const ConfusionCell &cell : confusionMatrix(table.labels, table.predictions))
        cells.push_back({{"class", study.className(cell.label)},
                         {"prediction", study.className(cell.prediction)},
                         {"count", cell.count}});
    return cells;
}

Json problemsJson(const LoadedStudy &study, const SampleTable &table, const Diagnosis &diagnosis)
{
    Json list = Json::array();
    for (const Detection &detection : diagnosis.detections) {
        for (const Problem &problem : detection.problems) {
            Json samples = Json::array();
            for (const int row : problem.rows)
                samples.push_back(table.keys[row]);
            list.push_back(
                {{"kind", detection.code},
                 {"class",
                  problem.classIndex == noClass ? Json() : Json(study.className(problem.classIndex))},
                 {"sentence", problem.sentence},
                 {"samples", samples}});
        }
    }
    return list;
}

Json groupsJson(const StudyGroups &grouped, int set)
{
    Json list = Json::array();
    for (std::size_t group = 0; const GroupFigures &figures : grouped.sets[set]) {
        if (const std::string &value = grouped.groups.values[group++]; figures.count > 0)
            list.push_back({{"value", value},
                            {"count", figures.count},
                            {"accuracy", figures.accuracy},
                            {"distance", figures.distance}});
    }
    return list;
}

Json setJson(const ScoreReport &report, int set)
{
    const SampleTable &table = *report.study.tables[set];
    const SetDispersion &dispersion = report.scores.sets[set].dispersion;
    Json json = dispersionJson(dispersion.overall);
    json["classes_covered"] = dispersion.classesCovered;
    addFurtherScores(json, report, set);
    json["exif_rotated"] = table.turnedImages;
    json["skipped"] = toJson(table.skipped);
    json["per_class"] = Json::array();
    for (int index = 0; index < report.study.classCount(); ++index) {
        Json entry{{"class", report.study.classNames[index]}};
        entry.update(dispersionJson(dispersion.perClass[index]));
        if (report.diagnoses.contains(set))
            entry["diagnosis"] = diagnosisJson(report.study, set, report.diagnoses.at(set).perClass[index]);
        json["per_class"].push_back(std::move(entry));
    }
    if (report.diagnoses.contains(set)) {
        json["vectors_show_leaks"] = report.diagnoses.at(set).vectorsShowLeaks;
        json["problems"] = problemsJson(report.study, table, report.diagnoses.at(set));
    }
    if (report.groups)
        json["groups"] = groupsJson(*report.groups, set);
    if (report.metrics.contains("diagnosis"))
        json["confusion"] = confusionJson(report.study, table);
    return json;
}

Json centroidDistanceJson(const Centroids &centroids)
{
    const RowMatrix distances = distancesBetweenCentroids(centroids);
    Json rows = Json::array();
    for (const auto &row : distances.rowwise())
        rows.push_back(std::vector<float>(row.begin(), row.end()));
    return rows;
}

} // namespace

std::string scoreJson(const ScoreReport &report)
{
    const LoadedStudy &study = report.study;
    Json json{{"model", nullptr},
              {"dimensions", study.training().vectors.cols()},
              {"centroids", report.scores.settings.centroids == CentroidRule::AllSamples ? "all" : "correct"},
              {"seed", report.scores.settings.seed},
              {"classes", study.classNames}};
    if (!study.model.empty())
        json["model"] = {{"path", study.model.string()},
                         {"format", study.modelFormat},
                         {"sha256", study.modelHash},
                         {"device", study.device},
                         {"layer", study.layer},
                         {"preprocessing", Json::parse(preprocessingToJson(study.preprocessing))}};
    const bool isLatent = study.model.empty() || study.featureDimensions == 0;
    if (isLatent || study.featureDimensions)
        json["features"] = {
            {"dimensions", isLatent ? study.training().vectors.cols() : *study.featureDimensions},
            {"is_latent_space", isLatent}};
    else
        json["features"] = nullptr;
    json["columns"] = Json::array();
    for (const auto &table : study.tables) {
        for (const SampleColumn &column : table->columns) {
            if (!std::ranges::contains(json["columns"], Json(column.name)))
                json["columns"].push_back(column.name);
        }
    }
    for (int set = 0; set < study.setCount(); ++set)
        json["sets"][study.sets[set].name] = setJson(report, set);
    // The matrix is left out where it would dwarf the rest.
    if (report.metrics.contains("diagnosis") && study.classCount() <= 2000)
        json["centroid_distances"] = centroidDistanceJson(report.scores.centroids);
    json["findings"] = toJson(report.findings);
    json["seconds"] = report.seconds;
    return jsonText(json);
}

} // namespace latentlens
