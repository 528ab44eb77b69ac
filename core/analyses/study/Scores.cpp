#include "core/analyses/study/Scores.h"

#include "core/analyses/study/Coverage.h"
#include "core/analyses/study/RunKey.h"
#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/data/ArrayFiles.h"
#include "core/data/CasePack.h"
#include "core/model/OpenModel.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens {
namespace {

constexpr std::int64_t fewTrainingSamples = 20;

LabelledDistances distancesOf(const LoadedStudy &study, const StudyScores &scores, int set)
{
    return {scores.sets[set].values("distance"), study.tables[set]->labels, study.tables[set]->predictions};
}

void addQuickScore(StudyScores &scores, std::string_view name, const LoadedStudy &study)
{
    for (int set = 0; set < study.setCount() && name != "distance"; ++set) {
        const LatentTable &table = *study.tables[set];
        if (table.logits().rows() > 0)
            scores.sets[set].samples[std::string(name)] =
                name == "gini" ? deepGini(table.logits()) : predictionLeads(table.logits());
    }
}

Run surpriseRun(const SampleScore &score, const LoadedStudy &study, int set)
{
    Json inputs{{"training", study.sets.front().tableKey}, {"set", study.sets[set].tableKey}};
    if (std::string_view(score.name) != "dsa")
        inputs["covariance"] = "shrunk where ill-determined";
    return describeRun(score.name, inputs);
}

bool readSurprise(StudyScores &scores, const SampleScore &score, const LoadedStudy &study, int set,
                  Project &project)
{
    return readStoredRun(project, surpriseRun(score, study, set), [&](const Run &run) {
        std::vector values = readNpyVector<float>(run.folder / "scores.npy");
        if (std::ssize(values) != study.tables[set]->size())
            throw Error(Error::Kind::Storage, run.folder, "The scores do not fit their set.", {});
        scores.sets[set].samples[score.name] = std::move(values);
    });
}

std::vector<float> computeSurprise(std::string_view name, const LoadedStudy &study, int set,
                                   DeviceChoice device, Progress &progress)
{
    if (name == "dsa")
        return distanceSurprise(study.vectors(set), study.vectors(0), openNeighbourEngine(device).get(),
                                progress);
    return (name == "lsa" ? likelihoodSurprise : mahalanobisSurprise)(study.vectors(set), study.vectors(0),
                                                                      progress);
}

/// "cat, dog and 3 more", of the classes that pass the test, or nothing.
std::string classesWhere(const LoadedStudy &study, const std::function<bool(int)> &test)
{
    constexpr std::size_t most = 5;
    std::vector<std::string> names;
    for (int index = 0; index < study.classCount(); ++index) {
        if (test(index))
            names.push_back(study.classNames[index]);
    }
    if (names.size() <= most)
        return join(names, ", ");
    return fmt::format("{} and {} more", join(std::span(names).first(most), ", "),
                       grouped(std::ssize(names) - most));
}

void addSetFindings(const LoadedStudy &study, int set, std::vector<Finding> &findings)
{
    const LatentTable &table = *study.tables[set];
    const std::string &name = study.sets[set].name;
    // The readers of vectors have a warning of their own.
    if (!table.skipped.empty() && !study.model.empty())
        findings.push_back({Finding::Severity::Warning, "skipped",
                            fmt::format("{}: {} left out of every figure. The first is {}: {}", name,
                                        counted(std::ssize(table.skipped), "sample is", "samples are"),
                                        table.skipped.front().path, table.skipped.front().reason)});
    if (table.turnedImages > 0 && !study.preprocessing.applyExif)
        findings.push_back({Finding::Severity::Note,
                            "exif-ignored",
                            fmt::format("{}: {} an EXIF rotation, which is ignored, as torchvision does.",
                                        name, counted(table.turnedImages, "image has", "images have")),
                            {{"exif", "true"}}});
    if (const std::int64_t blank = std::ranges::count(table.predictions, noClass); blank > 0)
        findings.push_back({Finding::Severity::Warning, "no-prediction",
                            fmt::format("{}: {} no prediction, and so no part in accuracy.", name,
                                        counted(blank, "sample has", "samples have"))});
    if (const std::int64_t unlabelled = std::ranges::count(table.labels, noClass); unlabelled > 0)
        findings.push_back({Finding::Severity::Note, "unlabelled",
                            fmt::format("{}: {} no label, and so no part in accuracy or LSCD.", name,
                                        counted(unlabelled, "sample has", "samples have"))});
}

/// The trial run sees training alone, so another set's labels or images can be wrong without its noticing.
void addAccuracyFinding(const LoadedStudy &study, const StudyScores &scores, int set,
                        std::vector<Finding> &findings)
{
    const Dispersion &overall = scores.sets[set].dispersion.overall;
    if (study.sets[set].format == campaignFormat ||
        !(overall.accuracy <= 1.0 / study.classCount() && scores.sets[0].dispersion.overall.accuracy > 0.6))
        return;
    const LatentTable &table = *study.tables[set];
    std::map<int, int> offsets;
    for (int row = 0; row < table.size(); ++row)
        offsets[table.labels[row] - table.predictions[row]] += table.isMisclassified(row);
    const bool isShifted = 2 * std::max(offsets[1], offsets[-1]) > table.size() && study.classCount() > 2;
    findings.push_back(
        {Finding::Severity::Warning, "below-chance",
         fmt::format("{}: its accuracy is no better than chance, though training's is good. {}",
                     study.sets[set].name,
                     isShifted ? "Most labels are off by one: number them as the training set's are."
                               : "Unless it is meant to be that hard, check its labels and its images.")});
}

} // namespace

std::span<const float> SetScores::values(std::string_view score) const
{
    const auto found = samples.find(score);
    return found == samples.end() ? std::span<const float>() : found->second;
}

StudyScores scoreStudy(const LoadedStudy &study, const ScoreSettings &settings, Progress &progress)
{
    if (settings.centroids == CentroidRule::CorrectSamples && study.training().predictions.empty())
        throw Error(Error::Kind::Usage, study.sets.front().path,
                    "The training set has no predictions, so its correct samples are not known.",
                    "Use --centroids all, or save the predictions with the vectors.");
    StudyScores scores{settings, computeCentroids(study.vectors(0), study.classCount(), settings.centroids),
                       std::vector<SetScores>(study.setCount())};
    for (int set = 0; set < study.setCount(); ++set) {
        scores.sets[set].samples["distance"] = centroidDistances(study.vectors(set), scores.centroids);
        scores.sets[set].dispersion =
            scoreDispersion(distancesOf(study, scores, set), distancesOf(study, scores, 0),
                            study.classCount(), settings.seed, progress);
    }
    return scores;
}

void addSampleScore(StudyScores &scores, const SampleScore &score, const LoadedStudy &study, Project &project,
                    DeviceChoice device, Progress &progress)
{
    if (!score.isCostly)
        return addQuickScore(scores, score.name, study);
    for (int set = 1; set < study.setCount(); ++set) {
        if (readSurprise(scores, score, study, set, project))
            continue;
        const std::vector<float> &values = scores.sets[set].samples[score.name] =
            computeSurprise(score.name, study, set, device, progress);
        project.storeRun(surpriseRun(score, study, set), [&](const std::filesystem::path &folder) {
            writeNpy(folder / "scores.npy", arrayView(std::span(values)));
        });
    }
}

void addScoresAtHand(StudyScores &scores, const LoadedStudy &study, Project &project)
{
    for (const SampleScore &score : sampleScores()) {
        if (!score.isCostly)
            addQuickScore(scores, score.name, study);
        for (int set = 1; set < study.setCount() && score.isCostly; ++set)
            readSurprise(scores, score, study, set, project);
    }
    addStoredCoverage(scores, study, project);
}

bool ordersTests(const SampleScore &score, const LatentTable &table)
{
    return !score.usesLabel && !table.predictions.empty();
}

Diagnosis diagnoseSet(const LoadedStudy &study, const StudyScores &scores, int set, DeviceChoice device,
                      Progress &progress)
{
    const std::vector<float> leads = predictionLeads(study.tables[set]->logits());
    const std::vector<float> trainingLeads = predictionLeads(study.training().logits());
    const auto described = [&](int index, std::span<const float> itsLeads) {
        return DiagnosedSet{study.vectors(index), scores.sets[index].values("distance"), itsLeads,
                            study.tables[index]->pixelHashes};
    };
    return diagnose(described(set, leads), described(0, trainingLeads), scores.centroids,
                    scores.sets[set].dispersion, study.classNames, openNeighbourEngine(device).get(),
                    progress);
}

std::vector<Finding> scoreFindings(const LoadedStudy &study, const StudyScores &scores)
{
    std::vector<Finding> findings;
    for (int set = 0; set < study.setCount(); ++set) {
        addSetFindings(study, set, findings);
        addAccuracyFinding(study, scores, set, findings);
    }
    const std::vector<std::int64_t> &counts = scores.centroids.counts;
    const std::string orphans = classesWhere(study, [&](int index) {
        return counts[index] == 0 && std::ranges::any_of(scores.sets, [&](const SetScores &set) {
                   return set.dispersion.perClass[index].count > 0;
               });
    });
    if (!orphans.empty())
        findings.push_back(
            {Finding::Severity::Warning, "no-centroid",
             fmt::format("No training sample gives a centroid for {}, so LSCD is undefined there.",
                         orphans)});
    const std::string thin = classesWhere(
        study, [&](int index) { return counts[index] > 0 && counts[index] < fewTrainingSamples; });
    if (!thin.empty())
        findings.push_back(
            {Finding::Severity::Warning, "few-training-samples",
             fmt::format("Fewer than {} training samples give the centroid of {}. The training LSCD is "
                         "then biased low, and the ratio high.",
                         fewTrainingSamples, thin)});
    if (scores.sets.front().dispersion.overall.lscd == 0)
        findings.push_back({Finding::Severity::Warning, "collapsed",
                            "Every training vector lies on its centroid, so the ratios are undefined."});
    return findings;
}

} // namespace latentlens
