#pragma once

#include "plugins/stability/Examination.h"

#include <array>

namespace latentlens::stability {

enum class Standing { Robust, Fragile, Vulnerable, Broken, Unknown, Stable, Unstable };

/// Without a label, a sample is just stable or unstable.
inline Standing standingOf(const Record &record, ProofStatus verdict)
{
    const bool isStable = verdict == ProofStatus::Stable;
    if (verdict == ProofStatus::Unknown)
        return Standing::Unknown;
    if (record.label == noClass)
        return isStable ? Standing::Stable : Standing::Unstable;
    if (record.label == record.prediction)
        return isStable ? Standing::Robust : Standing::Fragile;
    return isStable ? Standing::Vulnerable : Standing::Broken;
}

inline std::string nameOf(Standing standing)
{
    constexpr std::array names{"robust", "fragile", "vulnerable", "broken", "unknown", "stable", "unstable"};
    return names[std::size_t(standing)];
}

/// Empty for a sample that has no counterexample.
inline std::string realityOf(const Record &record)
{
    constexpr std::array names{"box-only", "realised", "cleared"};
    return record.isUnstable() ? names[std::size_t(record.witness.reality)] : "";
}

/// The shares of some samples. Those that need labels are NaN without them.
class Tally
{
public:
    void add(const Record &record, const Record::Trial &trial)
    {
        const Standing standing = standingOf(record, trial.verdict);
        ++m_count;
        ++m_standings[std::size_t(standing)];
        if (standing < Standing::Unknown)
            ++m_standings[std::size_t(trial.verdict == ProofStatus::Stable ? Standing::Stable
                                                                           : Standing::Unstable)];
        m_hasLabels = record.label != noClass;
        m_correct += int(record.label == record.prediction);
        m_realities[std::size_t(record.witness.reality)] += int(trial.verdict == ProofStatus::Unstable);
        m_seconds += trial.seconds;
    }

    double count() const { return m_count; }
    double seconds() const { return m_seconds; }
    double accuracy() const { return m_hasLabels ? m_correct / m_count : NAN; }
    double share(Reality reality) const { return m_realities[std::size_t(reality)] / m_count; }
    double share(Standing standing) const
    {
        return m_hasLabels || standing >= Standing::Unknown ? m_standings[std::size_t(standing)] / m_count
                                                            : NAN;
    }

private:
    double m_count = 0;
    double m_correct = 0;
    double m_seconds = 0;
    bool m_hasLabels = false;
    std::array<double, 7> m_standings{};
    std::array<double, 3> m_realities{};
};

/// The shares overall, by class, and for each range of the sweep.
struct Tallies
{
    Tallies(const Examination &examination, std::span<const Record> records)
        : byClass(examination.ensemble().classes())
        , byRange(examination.smallerRanges().size())
    {
        for (const Record &record : records) {
            all.add(record, record.trial);
            byClass[record.label == noClass ? record.prediction : record.label].add(record, record.trial);
            for (std::size_t range = 0; range < byRange.size(); ++range)
                byRange[range].add(record, record.sweep[range]);
        }
        if (byRange.empty())
            return;
        for (const Perturbation &range : examination.smallerRanges())
            extents.push_back(range.extent());
        extents.push_back(examination.settings().perturbation.extent());
        byRange.push_back(all);
    }

    Tally all;
    std::vector<Tally> byClass;
    std::vector<Tally> byRange;
    std::vector<double> extents;
};

} // namespace latentlens::stability
