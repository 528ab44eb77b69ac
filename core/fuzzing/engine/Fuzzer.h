#pragma once

#include "core/fuzzing/engine/Prober.h"
#include "core/store/Tally.h"

namespace latentlens {

/// The campaign's loop, in rounds. A round's parents are chosen first, its iterations run on all threads, and
/// their outcomes are taken in in order. So the result does not depend on the thread count.
class Fuzzer
{
public:
    Fuzzer(FuzzTarget target, Seeds seeds, FuzzSettings settings);
    Fuzzer(const Fuzzer &) = delete;
    Fuzzer &operator=(const Fuzzer &) = delete;

    /// A new campaign starts from the seeds' own coverage. A resumed one restores its state instead.
    void start(Progress &progress);
    /// May be called between rounds, and after a round has thrown.
    void archive(StateArchive &state);

    bool hasSpent(const Budget &budget) const;
    /// Adds to the finds. If it throws, nothing has been taken in.
    void runRound(const Budget &budget, Finds &finds, Progress &progress);

    const Tally &tally() const { return m_tally; }
    std::vector<Tally> curve() const;

private:
    void takeIn(const Entry &parent, Probe &probe, const Budget &budget, Finds &finds);
    void keep(FoundCase found, int seed, const cv::Mat &original, Finds &finds);
    bool cover(std::span<const std::int64_t> items);
    void updateFigures();
    void extendCurve();

    FuzzTarget m_target;
    Seeds m_seeds;
    FuzzSettings m_settings;
    Known m_known;
    Prober m_prober;
    std::unique_ptr<Guide> m_guide;
    int m_roundSize;
    std::int64_t m_itemTotal = 0;

    Tally m_tally;
    std::vector<Entry> m_planned; ///< The rest of the round.
    std::int64_t m_coveredCount = 0;
    std::int64_t m_lastGrowth = 0;
    std::int64_t m_lastCase = 0;
    std::vector<int> m_originalOfSeed; ///< -1 until it has a case.
    int m_originalCount = 0;
    std::vector<ClassSpread> m_spreads; ///< Of the cases.
    std::vector<Tally> m_curve;
    std::int64_t m_curveStep = 1;
};

} // namespace latentlens
