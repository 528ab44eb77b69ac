// A mislabelled sample is an ordinary member of another class, so the network is as sure of it as of the
// others there. A network's own errors lie mostly near a boundary, and between classes that it confuses in
// training too.
#include "core/diagnosis/Detector.h"
#include "core/diagnosis/Evidence.h"
#include "core/metrics/Summaries.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace latentlens {
namespace {

constexpr int voters = 10;
constexpr int fewestVotes = 9;
/// Quantiles of the leads in training: from the first on an error is listed, and from the second it is deep.
constexpr double listedQuantile = 0.05;
constexpr double deepQuantile = 0.25;
/// A pair of classes is often confused if this share of the first goes to the second in training.
constexpr double oftenConfused = 0.01;
/// Bounds the multiplications of the vote, by sampling the training set.
constexpr double votingBudget = 5e10;

struct Guess
{
    std::int32_t row = 0;
    int guessed = noClass;
    float lead = 0;
};

/// What training shows of one class.
struct Norm
{
    float listedLead = HUGE_VALF;
    float deepLead = HUGE_VALF;
    std::map<int, double> confusion;
};

/// The network's prediction and lead, with the centroids standing in for whichever is not known.
std::vector<Guess> guessesFor(const Evidence &evidence, const DiagnosedSet &set, RowList rows)
{
    const bool predicted = !set.rows.predictions.empty();
    const auto hasLeads = [](const DiagnosedSet &one) {
        return !one.leads.empty() && !one.rows.predictions.empty();
    };
    std::vector<Guess> guesses;
    if (hasLeads(evidence.set) && hasLeads(evidence.training)) {
        for (const std::int32_t row : rows)
            guesses.push_back({row, set.rows.predictions[row], set.leads[row]});
    } else {
        const Neighbours nearest =
            evidence.centroidIndex.search(gatherRows(set.rows.vectors, rows), {2}, evidence.progress);
        for (std::int64_t i = 0; i < std::ssize(rows); ++i) {
            const int nearestClass = evidence.centroidClasses[nearest.of(i)[0].row];
            const int guessed = predicted ? set.rows.predictions[rows[i]] : nearestClass;
            const double lead =
                guessed == nearestClass ? nearest.of(i)[1].distance - nearest.of(i)[0].distance : -1;
            guesses.push_back({rows[i], guessed, float(lead)});
        }
    }
    std::erase_if(guesses, [&](const Guess &guess) {
        return guess.guessed < 0 || guess.guessed >= evidence.classCount() || std::isnan(guess.lead);
    });
    return guesses;
}

std::vector<Norm> learnNorms(const Evidence &evidence)
{
    const std::size_t perClass = std::clamp(50'000 / evidence.classCount(), 20, 2000);
    std::vector<std::int32_t> sample;
    for (int label = 0; label < evidence.classCount(); ++label) {
        const RowList rows = evidence.trainingRows.of(label);
        const std::size_t taken = std::min(perClass, rows.size());
        for (std::size_t i = 0; i < taken; ++i)
            sample.push_back(rows[i * rows.size() / taken]);
    }
    std::vector<Norm> norms(evidence.classCount());
    std::vector<std::vector<float>> leads(norms.size());
    for (const Guess &guess : guessesFor(evidence, evidence.training, sample)) {
        const int label = evidence.training.rows.labels[guess.row];
        if (guess.guessed == label)
            leads[label].push_back(guess.lead);
        else
            norms[label].confusion[guess.guessed] +=
                1 / double(std::min(perClass, evidence.trainingRows.of(label).size()));
    }
    for (std::size_t label = 0; label < norms.size(); ++label) {
        std::ranges::sort(leads[label]);
        if (const auto count = double(leads[label].size()); count > 0) {
            // A lead of 0 or less is no confidence, however common it is.
            const float least = std::numeric_limits<float>::min();
            norms[label].listedLead = std::max(least, leads[label][std::size_t(listedQuantile * count)]);
            norms[label].deepLead = std::max(least, leads[label][std::size_t(deepQuantile * count)]);
        }
    }
    return norms;
}

std::vector<Guess> errorsOf(const Evidence &evidence)
{
    const LabelledVectors &set = evidence.set.rows;
    std::vector<std::int32_t> rows(std::from_range, evidence.setRows.withClass());
    std::erase_if(rows, [&](std::int32_t row) {
        const int label = set.labels[row];
        return label >= evidence.classCount() || evidence.centroids.counts[label] == 0 ||
               (!set.predictions.empty() && set.predictions[row] == label);
    });
    std::vector<Guess> errors = guessesFor(evidence, evidence.set, rows);
    std::erase_if(errors, [&](const Guess &guess) { return guess.guessed == set.labels[guess.row]; });
    return errors;
}

/// The suspects whose nearest training rows carry the guessed label.
std::vector<Guess> upheldByNeighbours(const Evidence &evidence, const std::vector<Guess> &suspects)
{
    if (suspects.empty())
        return {};
    const LabelledVectors &training = evidence.training.rows;
    const double affordable =
        votingBudget / double(std::max(std::ssize(suspects), 500Z) * training.vectors.cols());
    const auto most =
        std::size_t(std::max(std::min(affordable, 200'000.0), 3.0 * voters * evidence.classCount()));
    std::vector<std::int32_t> voting(std::from_range, evidence.trainingRows.withClass());
    if (voting.size() > most) {
        const std::vector<std::int32_t> order = stratifiedOrder(gather(training.labels, voting), 0);
        voting = gather(RowList(voting), RowList(order).first(most));
    }
    std::vector<std::int32_t> rows;
    rows.reserve(suspects.size());
    for (const Guess &suspect : suspects)
        rows.push_back(suspect.row);
    const RowMatrix references = gatherRows(training.vectors, voting);
    const Neighbours nearest =
        NeighbourIndex(references, {}, evidence.engine, evidence.progress)
            .search(gatherRows(evidence.set.rows.vectors, rows), {voters}, evidence.progress);
    std::vector<Guess> upheld;
    for (std::int64_t i = 0; i < std::ssize(suspects); ++i) {
        const auto agrees = [&](const Neighbour &voter) {
            return voter.row != noRow && training.labels[voting[voter.row]] == suspects[i].guessed;
        };
        if (std::ranges::count_if(nearest.of(i), agrees) >= fewestVotes)
            upheld.push_back(suspects[i]);
    }
    return upheld;
}

struct Tally
{
    std::int64_t deep = 0;
    std::int64_t shallow = 0;

    /// A healthy class has a few deep errors, and more where it has many shallow ones.
    bool tooDeep(double samples, double deepPerShallow, double level) const
    {
        const double expected = 0.002 * samples + deepPerShallow * double(shallow);
        return double(deep) >= std::max({3.0, 0.01 * samples, 1.5 * expected}) &&
               exceedsChance(deep, expected, level);
    }
};

} // namespace

void findLabelErrors(const Evidence &evidence, Diagnosis &diagnosis)
{
    if (evidence.centroidClasses.size() < 2)
        return;
    const std::span<const int> labels = evidence.set.rows.labels;
    const std::vector<Norm> norms = learnNorms(evidence);
    std::vector<Tally> all(norms.size());
    std::vector<Tally> unusual(norms.size());
    const auto count = [&](const Guess &error, std::int64_t Tally::*kind, int amount) {
        const int label = labels[error.row];
        all[label].*kind += amount;
        const auto share = norms[label].confusion.find(error.guessed);
        if (share == norms[label].confusion.end() || share->second < oftenConfused)
            unusual[label].*kind += amount;
    };

    std::vector<Guess> suspects;
    for (const Guess &error : errorsOf(evidence)) {
        if (error.lead < norms[error.guessed].deepLead)
            count(error, &Tally::shallow, 1);
        if (error.lead >= norms[error.guessed].listedLead)
            suspects.push_back(error);
    }
    std::ranges::stable_sort(suspects, std::greater(), &Guess::lead);
    for (const Guess &error : upheldByNeighbours(evidence, suspects)) {
        diagnosis.perClass[labels[error.row]].labelErrors.push_back({error.row, error.guessed});
        if (error.lead >= norms[error.guessed].deepLead)
            count(error, &Tally::deep, 1);
        else
            count(error, &Tally::shallow, -1); // It speaks neither for nor against.
    }

    const double level = 0.01 / std::max(evidence.classCount(), 10);
    for (int label = 0; label < evidence.classCount(); ++label) {
        const auto samples = double(evidence.setRows.of(label).size());
        if (unusual[label].tooDeep(samples, 0.25, level) || all[label].tooDeep(samples, 0.5, level))
            diagnosis.perClass[label].symptoms.push_back(Symptom::LabelErrors);
    }
}

Detector labelErrorDetector()
{
    const auto detect = [](const ExaminedSet &set) {
        std::vector<int> rows;
        for (const ClassDiagnosis &one : set.diagnosis.perClass)
            std::ranges::transform(one.labelErrors, std::back_inserter(rows), &LabelError::row);
        return set.byClass(rows, "looks like an ordinary member of another class",
                           "look like ordinary members of another class");
    };
    return {"label-errors", "Doubtful labels",
            "Confidently another class, with training neighbours that agree. A healthy class may have a few.",
            detect};
}

} // namespace latentlens
