#include "plugins/stability/Examination.h"

#include "core/base/Error.h"
#include "core/base/Parallel.h"
#include "plugins/stability/setup/CheckSetUp.h"

#include <fmt/format.h>

#include <mutex>

namespace latentlens::stability {
namespace {

constexpr int halvings = 10;

} // namespace

Examination::Examination(Settings settings, Progress &progress)
    : m_settings(std::move(settings))
    , m_ensemble(readEnsemble(m_settings.model, m_settings.ensemble))
    , m_samples(m_settings.samples, m_ensemble, progress)
    , m_cuts(m_ensemble)
    , m_region(m_samples.canvas(), m_settings.perturbation)
    , m_witnessSearch(m_cuts, m_samples.canvas(), m_settings.perturbation, m_settings.mostParts)
    , m_skipped(m_samples.skipped())
{
    checkFit();
    checkSetUp(m_settings, m_ensemble, m_samples, progress);
    for (int step = 0; step < m_settings.sweep; ++step) {
        m_smallerRanges.push_back(m_settings.perturbation.shrunk(double(step) / m_settings.sweep));
        m_smallerRegions.emplace_back(m_samples.canvas(), m_smallerRanges.back());
    }
}

void Examination::checkFit() const
{
    if (m_settings.samples.columns.absentIsMissing &&
        !(m_samples.sparse().isSparse && m_ensemble.routesMissing))
        throw Error(Error::Kind::Usage, {}, "--missing absent is for an XGBoost model and a LIBSVM file.",
                    "Leave it out, or give the number that stands for missing.");
    if (!m_samples.canvas().isImage() && m_settings.perturbation.change != Change::Epsilon)
        throw Error(Error::Kind::Usage, m_settings.samples.path,
                    "It holds rows of features, which cannot be turned, moved or lit.",
                    "Give --epsilon. If each row is an image, give its --size.");
    const auto isWithinOne = [](const Cuts::Axis &axis) { return axis.thresholds.back() <= 1; };
    if (m_samples.canvas().isImage() && !m_settings.states.white && !m_cuts.axes().empty() &&
        std::ranges::all_of(m_cuts.axes(), isWithinOne))
        throw Error(Error::Kind::Usage, m_settings.model,
                    "None of its thresholds is above 1, so it seems to take pixels in 0..1.",
                    "Give --white 1, or --white 255 if it does take 0..255.");
}

void Examination::run(Progress &progress, const std::function<void(std::span<const Record>)> &show)
{
    const std::vector<std::int64_t> &chosen = m_samples.chosen();
    const Canvas &canvas = m_samples.canvas();
    std::vector<std::pair<std::int64_t, Error>> failures;
    std::mutex mutex;
    Stopwatch sinceShown;
    const auto examineSome = [&](std::int64_t begin, std::int64_t end) {
        Verifier verifier(m_cuts, canvas.isImage() ? canvas.levels() : 0, progress);
        for (const std::int64_t sample : std::span(chosen).subspan(begin, end - begin)) {
            progress.checkpoint();
            std::vector<double> features;
            try {
                if (m_samples.hasLabels() && m_samples.label(sample) == noClass)
                    throw Error(Error::Kind::Input, m_settings.samples.path, "It has no label.", "Label it.");
                features = m_samples.features(sample);
            } catch (const Error &error) {
                if (error.kind() != Error::Kind::Input && error.kind() != Error::Kind::Limit)
                    throw;
                const std::scoped_lock lock(mutex);
                failures.emplace_back(sample, error);
                continue;
            }
            Record record = examine(sample, features, verifier, progress);
            const std::scoped_lock lock(mutex);
            m_records.push_back(std::move(record));
            progress.report("Verifying", std::ssize(m_records) + std::ssize(failures), std::ssize(chosen));
            if (sinceShown.seconds() > 0.5) {
                show(m_records);
                sinceShown.restart();
            }
        }
    };
    parallelFor(std::ssize(chosen), std::clamp<std::int64_t>(std::ssize(chosen) / 256, 1, 16), examineSome);

    std::ranges::sort(m_records, {}, &Record::sample);
    std::ranges::sort(failures, {}, [](const auto &failure) { return failure.first; });
    for (const auto &[sample, error] : failures)
        m_skipped.push_back({m_samples.key(sample), error.cause()});
    if (m_records.empty()) {
        const auto &[sample, error] = failures.front();
        throw Error(
            error.kind(), error.file(),
            fmt::format("No sample can be verified. Of sample {}: {}", m_samples.key(sample), error.cause()),
            error.remedy());
    }
}

Record Examination::examine(std::int64_t sample, std::span<const double> features, Verifier &verifier,
                            Progress &progress) const
{
    Record record{
        .sample = sample, .label = m_samples.label(sample), .prediction = m_ensemble.predict(features)};
    Stopwatch clock;
    const Box box = m_region.box(features, m_cuts);
    record.regionSeconds = clock.seconds();
    clock.restart();
    Outcome outcome = verifier.verify(box, features, record.prediction, {m_settings.timeLimit});
    record.trial = {outcome.verdict, clock.seconds()};

    clock.restart();
    if (m_settings.perturbation.change == Change::Epsilon)
        record.witness.reality = record.isUnstable() ? Reality::Realised : Reality::Unsettled;
    else if (outcome.verdict != ProofStatus::Stable)
        record.witness =
            m_witnessSearch.run(features, record.prediction, verifier, m_settings.timeLimit, progress);
    if (record.isRealised() && m_settings.perturbation.change != Change::Epsilon) {
        record.trial.verdict = ProofStatus::Unstable;
        record.rival = m_ensemble.predict(
            Warp(m_samples.canvas(), m_settings.perturbation.change, record.witness.pose).apply(features));
    } else if (record.isUnstable()) {
        record.changes = neededChanges(features, record.prediction, outcome);
        record.rival = m_ensemble.predict(outcome.counterexample);
    }
    if (record.rival == record.prediction)
        throw Error(Error::Kind::Internal, {}, "The model does not confirm a counterexample.",
                    "Report this.");
    record.witnessSeconds = clock.seconds();

    for (const Region &region : m_smallerRegions)
        record.sweep.push_back(tryRegion(region, features, record.prediction, verifier));
    if (m_settings.findsLargest)
        record.largest = record.trial.verdict == ProofStatus::Stable
                             ? m_settings.perturbation.extent()
                             : largestProved(features, record.prediction, verifier, progress);
    return record;
}

Record::Trial Examination::tryRegion(const Region &region, std::span<const double> features, int prediction,
                                     Verifier &verifier) const
{
    const Box box = region.box(features, m_cuts);
    const Stopwatch clock;
    const ProofStatus verdict = verifier.verify(box, features, prediction, {m_settings.timeLimit}).verdict;
    return {verdict, clock.seconds()};
}

double Examination::largestProved(std::span<const double> features, int prediction, Verifier &verifier,
                                  Progress &progress) const
{
    const auto isProved = [&](double factor) {
        progress.checkpoint();
        const Region region(m_samples.canvas(), m_settings.perturbation.shrunk(factor));
        return tryRegion(region, features, prediction, verifier).verdict == ProofStatus::Stable;
    };
    if (!isProved(0))
        return NAN;
    Interval factors{0, 1};
    for (int halving = 0; halving < halvings; ++halving) {
        const double middle = factors.middle();
        (isProved(middle) ? factors.low : factors.high) = middle;
    }
    return factors.low * m_settings.perturbation.extent();
}

/// Takes back each change without which the answer is still another.
std::vector<std::pair<int, double>> Examination::neededChanges(std::span<const double> features,
                                                               int prediction, Outcome &outcome) const
{
    std::vector<std::pair<int, double>> changes;
    std::vector<double> &point = outcome.counterexample;
    for (int feature = 0; feature < std::ssize(point); ++feature) {
        const double changed = std::exchange(point[feature], features[feature]);
        if (changed != features[feature] && m_ensemble.predict(point) == prediction) {
            point[feature] = changed;
            changes.emplace_back(feature, changed);
        }
    }
    return changes;
}

std::vector<double> Examination::counterexample(const Record &record) const
{
    std::vector<double> point = m_samples.features(record.sample);
    if (record.hasPose())
        return Warp(m_samples.canvas(), m_settings.perturbation.change, record.witness.pose).apply(point);
    for (const auto &[feature, value] : record.changes)
        point[feature] = value;
    return point;
}

} // namespace latentlens::stability
