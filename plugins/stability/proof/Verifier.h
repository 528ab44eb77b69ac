#pragma once

#include "core/base/Progress.h"
#include "plugins/stability/proof/Box.h"
#include "plugins/stability/proof/Cuts.h"
#include "plugins/stability/proof/MarginSearch.h"

namespace latentlens::stability {

struct Outcome
{
    ProofStatus verdict = ProofStatus::Unknown;
    /// Where it is unstable: a point of the box, and the class that the ensemble itself gives it.
    std::vector<double> counterexample;
    int rival = -1;
    std::int64_t splits = 0;
};

/// Decides whether all points of a box get one class. Each thread needs its own.
class Verifier
{
public:
    /// Where they can be, a counterexample's values are whole multiples of 1 / levels, as pixels are.
    explicit Verifier(const Cuts &cuts, double levels = 0, Progress &progress = Progress::none());

    /// A counterexample leaves the original only where its leaves need that.
    Outcome verify(const Box &box, std::span<const double> original, int keptClass,
                   const Budget &budget = {});

private:
    /// The classes that the bounds do not rule out, the most promising first.
    std::vector<int> rivalsOf(int keptClass) const;
    std::vector<double> pointIn(std::span<const Cells> cells, const Box &box,
                                std::span<const double> original) const;

    const Cuts &m_cuts;
    double m_levels;
    Progress &m_progress;
    OpenTrees m_trees;
    MarginSearch m_margins;
};

} // namespace latentlens::stability
