#include "plugins/stability/proof/Verifier.h"

#include "core/base/Error.h"

#include <cmath>

namespace latentlens::stability {
namespace {

/// The value of the interval that is nearest to one outside it, and as plain as the interval allows.
double plainValue(double low, double high, double outside, double levels)
{
    const bool rises = outside < low;
    const double edge = rises ? low : high;
    const double level =
        levels > 0 ? (rises ? std::ceil(edge * levels) : std::floor(edge * levels)) / levels : NAN;
    const auto single = float(edge);
    for (const double value :
         {level, double(single), double(std::nextafter(single, rises ? INFINITY : -INFINITY))}) {
        if (value >= low && value <= high)
            return value;
    }
    return edge;
}

/// The value itself if the interval holds it, and else a plain one of the interval. Neither is missing.
double presentValue(double low, double high, double value, const MissingValue &missing, double levels)
{
    if (value < low || value > high)
        value = plainValue(low, high, value, levels);
    if (!missing.holds(value))
        return value;
    return high > missing.high ? plainValue(std::nextafter(missing.high, HUGE_VAL), high, value, levels)
                               : plainValue(low, std::nextafter(missing.low, -HUGE_VAL), value, levels);
}

} // namespace

Verifier::Verifier(const Cuts &cuts, double levels, Progress &progress)
    : m_cuts(cuts)
    , m_levels(levels)
    , m_progress(progress)
    , m_trees(cuts)
    , m_margins(m_trees)
{
}

Outcome Verifier::verify(const Box &box, std::span<const double> original, int keptClass,
                         const Budget &budget)
{
    Meter meter(budget, m_progress);
    m_trees.restrictTo(box, original);
    Outcome outcome;
    const MarginSearch::Judge judge = [&](std::span<const Cells> cells) {
        std::vector<double> point = pointIn(cells, box, original);
        const int answer = m_cuts.ensemble().predict(point);
        if (answer != keptClass) {
            outcome.counterexample = std::move(point);
            outcome.rival = answer;
        }
        return answer != keptClass;
    };

    // In rounds of growing length, so that a hard proof against one rival hides no easy win of another.
    std::vector<int> rivals = rivalsOf(keptClass);
    for (std::int64_t round = 200; !rivals.empty() && !meter.isSpent() && outcome.rival < 0; round *= 16) {
        std::vector<int> undecided;
        for (const int rival : rivals) {
            const bool isAlone = undecided.empty() && rival == rivals.back();
            const ProofStatus verdict =
                m_margins.search(keptClass, rival, isAlone ? budget.splits : round, meter, judge);
            if (verdict != ProofStatus::Stable)
                undecided.push_back(rival);
            if (verdict == ProofStatus::Unstable)
                break;
        }
        rivals = std::move(undecided);
    }
    outcome.verdict = outcome.rival >= 0 ? ProofStatus::Unstable
                      : rivals.empty()   ? ProofStatus::Stable
                                         : ProofStatus::Unknown;
    outcome.splits = meter.splits();
    return outcome;
}

std::vector<int> Verifier::rivalsOf(int keptClass) const
{
    const std::vector<double> leads = m_trees.largestLeads(keptClass);
    std::vector<int> rivals;
    for (int rival = 0; rival < std::ssize(leads); ++rival) {
        if (rival != keptClass && mayWin(leads[rival], rival < keptClass, m_cuts.roundingSlack()))
            rivals.push_back(rival);
    }
    std::ranges::sort(rivals, {}, [&](int rival) { return std::pair(-leads[rival], rival); });
    return rivals;
}

std::vector<double> Verifier::pointIn(std::span<const Cells> cells, const Box &box,
                                      std::span<const double> original) const
{
    std::vector<double> point(original.begin(), original.end());
    const MissingValue &missing = m_cuts.ensemble().missing;
    for (std::size_t index = 0; index < cells.size(); ++index) {
        const auto &[feature, thresholds, missingCell] = m_cuts.axes()[index];
        const Cells &range = cells[index];
        if (range.missing && missing.holds(point[feature]))
            continue;
        double low = box.lower[feature];
        double high = box.upper[feature];
        if (range.missing && !range.hasValues()) {
            point[feature] = std::clamp(missing.value, low, high);
            continue;
        }
        if (range.hasValues() && range.low > 0)
            low = std::max(low, std::nextafter(thresholds[range.low - 1], HUGE_VAL));
        if (range.hasValues() && range.high < std::ssize(thresholds))
            high = std::min(high, thresholds[range.high]);
        if (!range.hasValues() || !(low <= high))
            throw Error(Error::Kind::Internal, {}, "A counterexample lies outside its box.", "Report this.");
        point[feature] = presentValue(low, high, point[feature], missing, m_levels);
    }
    return point;
}

} // namespace latentlens::stability
