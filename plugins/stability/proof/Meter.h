#pragma once

#include "core/base/Progress.h"
#include "core/base/Timing.h"

#include <limits>

namespace latentlens::stability {

enum class ProofStatus { Stable, Unstable, Unknown };

struct Budget
{
    double seconds = std::numeric_limits<double>::infinity();
    std::int64_t splits = std::numeric_limits<std::int64_t>::max();
};

/// Counts the splits and the time of one verification, less any pause, and lets it be cancelled.
class Meter
{
public:
    Meter(const Budget &budget, Progress &progress)
        : m_budget(budget)
        , m_progress(progress)
    {
    }

    /// Whether one more split may be made.
    bool take()
    {
        if (m_splits % 16 == 0 && !m_isSpent) {
            const double before = m_clock.seconds();
            m_isSpent = before - m_paused > m_budget.seconds;
            if (m_splits % 256 == 128) {
                m_progress.checkpoint();
                m_paused += m_clock.seconds() - before;
            }
        }
        m_isSpent = m_isSpent || m_splits == m_budget.splits;
        m_splits += m_isSpent ? 0 : 1;
        return !m_isSpent;
    }

    bool isSpent() const { return m_isSpent; }
    std::int64_t splits() const { return m_splits; }

private:
    Budget m_budget;
    Progress &m_progress;
    Stopwatch m_clock;
    double m_paused = 0;
    std::int64_t m_splits = 0;
    bool m_isSpent = false;
};

} // namespace latentlens::stability
