#include "core/diagnosis/Diagnosis.h"

#include "core/base/Parallel.h"
#include "core/diagnosis/Evidence.h"
#include "core/metrics/algebra/Stage.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace latentlens {
namespace {

/// What the symptoms need of a class beyond what is reported.
struct Background
{
    double trainingLscd = undefined;
    double shiftNoise = undefined; ///< The shift that sampling alone would give.
    double accuracyDrop = undefined;
    std::vector<std::int32_t> farthest;
};

struct Sums
{
    double count = 0;
    double distance = 0;
    double squaredDistance = 0;
    std::int64_t errors = 0;
    double errorDistance = 0;
};

Sums sumUp(const DiagnosedSet &set, RowList rows)
{
    Sums sums{double(rows.size())};
    for (const std::int32_t row : rows) {
        const double distance = set.distances[row];
        sums.distance += distance;
        sums.squaredDistance += distance * distance;
        if (!set.rows.predictions.empty() && set.rows.predictions[row] != set.rows.labels[row]) {
            ++sums.errors;
            sums.errorDistance += distance;
        }
    }
    return sums;
}

/// A tenth, but at least five if there are that many.
std::vector<std::int32_t> farthestOf(RowList rows, std::span<const float> distances)
{
    std::vector<std::int32_t> farthest(std::from_range, rows);
    const std::int64_t count = std::min(std::ssize(rows), std::max(5Z, std::ssize(rows) / 10));
    std::ranges::partial_sort(farthest, farthest.begin() + count, {},
                              [&](std::int32_t row) { return std::pair(-distances[row], row); });
    farthest.resize(count);
    return farthest;
}

Background measure(const Evidence &evidence, int label, ClassDiagnosis &one)
{
    const RowList rows = evidence.setRows.of(label);
    const Sums own = sumUp(evidence.set, rows);
    one.trainingCount = evidence.centroids.counts[label];
    one.misclassified = own.errors;
    if (rows.empty() || one.trainingCount == 0)
        return {};

    const Sums trained = sumUp(evidence.training, evidence.trainingRows.of(label));
    Background background{.trainingLscd = trained.distance / trained.count,
                          .farthest = farthestOf(rows, evidence.set.distances)};
    if (!evidence.set.rows.predictions.empty()) {
        one.misclassifiedShare = own.distance > 0 ? own.errorDistance / own.distance : undefined;
        background.accuracyDrop = double(own.errors) / own.count - double(trained.errors) / trained.count;
    }
    if (background.trainingLscd > 0) {
        const double offset =
            (meanOfRows(evidence.set.rows.vectors, rows) - evidence.centroids.means.row(label)).norm();
        const double variance = std::max(0.0, own.squaredDistance / own.count - offset * offset);
        one.shift = offset / background.trainingLscd;
        background.shiftNoise =
            std::sqrt(variance / own.count + trained.squaredDistance / trained.count / trained.count) /
            background.trainingLscd;
    }
    return background;
}

void findRivals(const Evidence &evidence, std::span<const Background> backgrounds, Diagnosis &diagnosis)
{
    if (evidence.centroidClasses.size() < 2)
        return;
    std::vector<std::int32_t> rows;
    for (const Background &background : backgrounds)
        rows.append_range(background.farthest);
    const Neighbours nearest = evidence.centroidIndex.search(
        gatherRows(evidence.set.rows.vectors, rows),
        {1, NeighbourSearch::Scope::OtherClasses, gather(evidence.set.rows.labels, rows)}, evidence.progress);
    auto next = nearest.all.begin();
    for (std::size_t label = 0; label < backgrounds.size(); ++label) {
        std::map<int, std::vector<std::int32_t>> leaning;
        for (const std::int32_t row : backgrounds[label].farthest)
            leaning[evidence.centroidClasses[(next++)->row]].push_back(row);
        ClassDiagnosis &one = diagnosis.perClass[label];
        for (auto &[rival, rivalRows] : leaning) {
            if (rivalRows.size() > one.rivalRows.size()) {
                one.rival = rival;
                one.rivalShare = double(rivalRows.size()) / double(backgrounds[label].farthest.size());
                one.rivalRows = std::move(rivalRows);
            }
        }
    }
}

double medianDrop(std::span<const Background> backgrounds)
{
    std::vector<double> drops;
    for (const Background &background : backgrounds) {
        if (!std::isnan(background.accuracyDrop))
            drops.push_back(background.accuracyDrop);
    }
    std::ranges::sort(drops);
    return drops.empty() ? 0 : std::max(0.0, drops[(drops.size() - 1) / 2]);
}

/// Each asks for an effect that matters, and that sampling does not explain. Undefined figures meet none.
void judge(ClassDiagnosis &one, const Background &background, double usualDrop)
{
    const Dispersion &dispersion = one.dispersion;
    const auto count = double(dispersion.count);
    const auto note = [&](Symptom symptom, bool present) {
        if (present)
            one.symptoms.push_back(symptom);
    };
    note(Symptom::NoSamples, dispersion.count == 0);
    note(Symptom::NoTraining, dispersion.count > 0 && one.trainingCount == 0);
    note(Symptom::Collapsed, one.trainingCount > 1 && background.trainingLscd == 0);
    note(Symptom::Leaks, !one.leaks.empty());
    note(Symptom::TooFewSamples, dispersion.count > 0 && dispersion.count < fewestSamples);
    note(Symptom::BiasedTraining, one.trainingCount > 0 && one.trainingCount < fewestSamples);
    if (dispersion.count >= fewestSamples && one.trainingCount > 1) {
        // A centroid is nearer to the samples that made it than to fresh ones, by this much.
        const double bias = std::sqrt(double(one.trainingCount + 1) / double(one.trainingCount - 1));
        const double accuracyNoise = std::sqrt(0.25 / count + 0.25 / double(one.trainingCount));
        note(Symptom::Dispersed, dispersion.ratio >= 1.25 * bias && dispersion.ratioLow >= 1.1 * bias);
        note(Symptom::Shifted, one.shift >= std::max(0.5, 4 * background.shiftNoise));
        note(Symptom::Confused, background.accuracyDrop - usualDrop >= std::max(0.15, 4 * accuracyNoise));
        note(Symptom::Narrow, dispersion.ratio <= 0.75 && dispersion.ratioHigh <= 0.9);
    }
    std::ranges::sort(one.symptoms);
}

/// A fault in the data outweighs a finding about the network, and that a lack of samples.
double severityOf(Symptom symptom, const ClassDiagnosis &one)
{
    const auto count = double(one.dispersion.count);
    switch (symptom) {
    case Symptom::NoTraining:
    case Symptom::Collapsed:
        return 4;
    case Symptom::NoSamples:
        return 2;
    case Symptom::LabelErrors:
        return 2 + 4 * double(one.labelErrors.size()) / count;
    case Symptom::Leaks:
        return 1 + 4 * double(one.leaks.size()) / count;
    case Symptom::Dispersed:
    case Symptom::Narrow:
        return 1 + std::min(3.0, std::abs(std::log2(one.dispersion.ratio)));
    case Symptom::Shifted:
        return 1 + std::min(3.0, one.shift / 2);
    case Symptom::Confused:
        return 3 - 2 * one.dispersion.accuracy;
    case Symptom::TooFewSamples:
        return 1.5 - count / fewestSamples;
    case Symptom::BiasedTraining:
        return 0.5;
    }
    return 0;
}

void rank(Diagnosis &diagnosis)
{
    for (ClassDiagnosis &one : diagnosis.perClass) {
        for (const Symptom symptom : one.symptoms)
            one.severity = std::max(one.severity, severityOf(symptom, one));
    }
    diagnosis.ranking = firstRows(std::ssize(diagnosis.perClass));
    std::ranges::sort(diagnosis.ranking, {}, [&](int label) {
        const ClassDiagnosis &one = diagnosis.perClass[label];
        return std::tuple(-one.severity, std::isnan(one.dispersion.ratio) ? 0 : -one.dispersion.ratio, label);
    });
    for (int place = 0; place < std::ssize(diagnosis.ranking); ++place)
        diagnosis.perClass[diagnosis.ranking[place]].rank = place + 1;
}

} // namespace

std::string_view symptomCode(Symptom symptom)
{
    constexpr std::string_view codes[] = {"no-samples", "no-training",     "collapsed",      "label-errors",
                                          "leaks",      "too-few-samples", "dispersed",      "shifted",
                                          "confused",   "narrow",          "biased-training"};
    return codes[std::size_t(symptom)];
}

bool ClassDiagnosis::has(Symptom symptom) const
{
    return std::ranges::contains(symptoms, symptom);
}

Diagnosis diagnose(const DiagnosedSet &set, const DiagnosedSet &training, const Centroids &centroids,
                   const SetDispersion &dispersion, std::span<const std::string> classNames,
                   NeighbourEngine *engine, Progress &progress)
{
    Stage stage(progress, "Diagnosing the classes", 3);
    SilentProgress silent(progress);
    const Evidence evidence(set, training, centroids, engine, silent);
    Diagnosis diagnosis{std::vector<ClassDiagnosis>(evidence.classCount())};
    std::vector<Background> backgrounds(evidence.classCount());
    parallelFor(evidence.classCount(), 1, [&](std::int64_t label, std::int64_t) {
        stage.checkpoint();
        diagnosis.perClass[label].dispersion = dispersion.perClass[label];
        backgrounds[label] = measure(evidence, int(label), diagnosis.perClass[label]);
    });
    findRivals(evidence, backgrounds, diagnosis);
    stage.advance(1);
    findLabelErrors(evidence, diagnosis);
    stage.advance(1);
    findLeaks(evidence, diagnosis);
    stage.advance(1);

    const double usualDrop = medianDrop(backgrounds);
    for (int label = 0; label < evidence.classCount(); ++label) {
        judge(diagnosis.perClass[label], backgrounds[label], usualDrop);
        diagnosis.perClass[label].sentence = sentenceFor(diagnosis.perClass[label], classNames);
    }
    rank(diagnosis);
    return diagnosis;
}

} // namespace latentlens
