// A label is either drawn from the probe's probabilities, sharpened by a temperature, or is wrong and then
// any other class. The temperature and the share of wrong labels are those of the greatest likelihood, and
// Bayes' rule gives each label's chance of being wrong.
#include "core/metrics/LabelNoise.h"

#include "core/base/Parallel.h"
#include "core/metrics/LinearProbe.h"
#include "core/metrics/Summaries.h"
#include "core/metrics/algebra/Stage.h"

namespace latentlens {
namespace {

constexpr int foldCount = 5;
constexpr std::array sharpenings{0.7F, 0.85F, 1.0F, 1.2F, 1.45F, 1.75F, 2.1F, 2.5F, 3.0F};
/// Few real sets are cleaner. Without it, one whose errors are too few to measure would list none.
constexpr double leastNoise = 0.002;
constexpr double mostNoise = 0.5;

/// A stratified sample of the other folds, where they are large.
std::vector<std::int32_t> rowsToFit(RowList order, std::span<const int> folds, int fold, int classCount)
{
    const std::size_t most = std::max(12'000, 30 * classCount);
    std::vector<std::int32_t> rows;
    for (std::size_t place = 0; place < order.size() && rows.size() < most; ++place) {
        if (folds[order[place]] != fold)
            rows.push_back(order[place]);
    }
    return rows;
}

struct NoiseFit
{
    double noise = 0.05;
    double logLikelihood = -HUGE_VAL;
    double otherClasses = 1;

    double ifWrong(double chance) const { return noise * (1 - chance) / otherClasses; }
    double either(double chance) const { return ifWrong(chance) + (1 - noise) * chance; }
};

/// By expectation maximisation.
NoiseFit fitNoise(std::span<const float> chances, int classCount)
{
    NoiseFit fit{.otherClasses = double(classCount - 1)};
    for (int turn = 0; turn < 25; ++turn) {
        double wrong = 0;
        for (const float chance : chances)
            wrong += fit.ifWrong(chance) / fit.either(chance);
        fit.noise = std::clamp(wrong / double(chances.size()), leastNoise, mostNoise);
    }
    fit.logLikelihood = 0;
    for (const float chance : chances)
        fit.logLikelihood += std::log(fit.either(chance));
    return fit;
}

} // namespace

std::vector<LabelDoubt> doubtLabels(const RowsView &vectors, std::span<const int> labels, int classCount,
                                    std::span<const std::size_t> partEnds, std::uint64_t seed,
                                    Progress &progress)
{
    std::vector<LabelDoubt> doubts(labels.size());
    if (classCount < 2 || labels.size() < foldCount)
        return doubts;
    const std::vector order = stratifiedOrder(labels, seed);
    std::vector<int> folds(labels.size());
    std::vector<int> turns = firstRows(classCount);
    std::array<std::vector<std::int32_t>, foldCount> heldOut;
    for (const std::int32_t row : order)
        heldOut[folds[row] = turns[labels[row]]++ % foldCount].push_back(row);

    // Of the given label, with one row for each temperature.
    RowMatrix chances(sharpenings.size(), labels.size());
    Stage stage(progress, "Checking the labels", foldCount);
    parallelFor(foldCount, 1, [&](std::int64_t fold, std::int64_t) {
        const LinearProbe probe(vectors, labels, rowsToFit(order, folds, int(fold), classCount), classCount,
                                progress);
        for (RowList rest = heldOut[fold]; !rest.empty(); stage.checkpoint()) {
            const RowList rows = rest.first(std::min<std::size_t>(rest.size(), 2048));
            rest = rest.subspan(rows.size());
            const RowMatrix logits = probe.logits(vectors, rows);
            for (Eigen::Index place = 0; const std::int32_t row : rows) {
                const auto own = logits.row(place++).array();
                const float best = own.maxCoeff(&doubts[row].likeliest);
                for (Eigen::Index i = 0; const float sharpening : sharpenings)
                    chances(i++, row) = std::exp(sharpening * (own[labels[row]] - best)) /
                                        (sharpening * (own - best)).max(-60).exp().sum();
            }
        }
        stage.advance(1);
    });

    for (std::size_t part = 0, first = 0; part < partEnds.size(); first = partEnds[part++]) {
        NoiseFit best;
        for (Eigen::Index i = 0; i < chances.rows() && partEnds[part] > first; ++i) {
            const std::span own(chances.row(i).data() + first, partEnds[part] - first);
            if (const NoiseFit fit = fitNoise(own, classCount); fit.logLikelihood > best.logLikelihood) {
                best = fit;
                for (std::size_t row = 0; row < own.size(); ++row)
                    doubts[first + row].chance = float(fit.ifWrong(own[row]) / fit.either(own[row]));
            }
        }
    }
    return doubts;
}

} // namespace latentlens
