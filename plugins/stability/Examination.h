#pragma once

#include "plugins/stability/proof/WitnessSearch.h"
#include "plugins/stability/setup/Settings.h"

#include <cmath>

namespace latentlens::stability {

/// All that was found out about one sample.
struct Record
{
    struct Trial
    {
        ProofStatus verdict = ProofStatus::Unknown;
        double seconds = 0;
    };

    std::int64_t sample = 0;
    int label = noClass;
    int prediction = noClass;
    Trial trial;
    std::vector<Trial> sweep; ///< For the smaller ranges.
    double largest = NAN;     ///< The largest extent that is proved, if any is.
    double regionSeconds = 0;
    double witnessSeconds = 0;

    // Where it is unstable:
    int rival = noClass;
    Witness witness;
    /// The features that the counterexample changes. Empty where the witness's pose gives it.
    std::vector<std::pair<int, double>> changes;

    bool isUnstable() const { return trial.verdict == ProofStatus::Unstable; }
    bool isRealised() const { return witness.reality == Reality::Realised; }
    bool hasPose() const { return isRealised() && changes.empty(); }
};

/// An ensemble, its samples, and the verification of one against the other.
class Examination
{
public:
    /// Reads the inputs, and refuses those that don't fit each other.
    Examination(Settings settings, Progress &progress);

    /// Now and then, `show` is given the records so far.
    void run(Progress &progress, const std::function<void(std::span<const Record>)> &show);

    const Settings &settings() const { return m_settings; }
    const Ensemble &ensemble() const { return m_ensemble; }
    const Samples &samples() const { return m_samples; }
    const Region &region() const { return m_region; }
    const std::vector<Record> &records() const { return m_records; }
    const std::vector<SkippedSample> &skipped() const { return m_skipped; }
    /// The sweep's ranges, without the whole.
    const std::vector<Perturbation> &smallerRanges() const { return m_smallerRanges; }

    std::vector<double> counterexample(const Record &record) const;

private:
    void checkFit() const;
    Record examine(std::int64_t sample, std::span<const double> features, Verifier &verifier,
                   Progress &progress) const;
    Record::Trial tryRegion(const Region &region, std::span<const double> features, int prediction,
                            Verifier &verifier) const;
    double largestProved(std::span<const double> features, int prediction, Verifier &verifier,
                         Progress &progress) const;
    std::vector<std::pair<int, double>> neededChanges(std::span<const double> features, int prediction,
                                                      Outcome &outcome) const;

    Settings m_settings;
    Ensemble m_ensemble;
    Samples m_samples;
    Cuts m_cuts;
    Region m_region;
    WitnessSearch m_witnessSearch;
    std::vector<Perturbation> m_smallerRanges;
    std::vector<Region> m_smallerRegions;
    std::vector<Record> m_records;
    std::vector<SkippedSample> m_skipped;
};

} // namespace latentlens::stability
