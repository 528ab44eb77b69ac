#include "plugins/stability/proof/WitnessSearch.h"

#include <deque>
#include <numbers>

namespace latentlens::stability {
namespace {

constexpr int stepsInPart = 5;
/// A part that needs more is halved. Unlike a time limit, this gives the same answer on every machine.
constexpr std::int64_t splitsInPart = 500;

std::vector<double> valuesIn(const Interval &range, int count)
{
    std::vector<double> values{std::clamp(0.0, range.low, range.high)};
    for (int index = 0; index < count; ++index) {
        if (const double value = range.at(index, count); !std::ranges::contains(values, value))
            values.push_back(value);
    }
    return values;
}

} // namespace

WitnessSearch::WitnessSearch(const Cuts &cuts, const Canvas &canvas, const Perturbation &perturbation,
                             int mostParts)
    : m_cuts(cuts)
    , m_canvas(canvas)
    , m_perturbation(perturbation)
    , m_mostParts(mostParts)
{
    m_perturbation.isSampled = false;
    m_perturbation.steps = stepsInPart;
    for (const Cuts::Axis &axis : cuts.axes()) {
        for (const double threshold : axis.thresholds)
            m_levelCuts.insert(threshold * canvas.levels());
    }
    const int count = perturbation.down.width() > 0 && perturbation.amount.width() > 0 ? 9 : 21;
    for (const double amount : valuesIn(perturbation.amount, count)) {
        for (const double down : valuesIn(perturbation.down, count)) {
            for (const double light :
                 valuesIn(perturbation.light, perturbation.change == Change::Lighting ? count : 2))
                m_grid.emplace_back(canvas, perturbation.change, Pose{amount + 0.0, down + 0.0, light + 0.0});
        }
    }
    std::ranges::stable_sort(m_grid, {}, [](const Warp &warp) {
        return std::pair(std::hypot(warp.pose().amount, warp.pose().down), std::abs(warp.pose().light));
    });
}

Witness WitnessSearch::run(std::span<const double> image, int keptClass, Verifier &verifier, double seconds,
                           Progress &progress) const
{
    const Stopwatch clock;
    for (const Warp &warp : m_grid) {
        if (changesAnswer(warp, image, keptClass))
            return {Reality::Realised, warp.pose()};
    }
    const auto [first, second] = halvesOf(m_perturbation);
    std::deque<Perturbation> parts{first, second};
    for (int tried = 0; !parts.empty(); ++tried, parts.pop_front()) {
        progress.checkpoint();
        if (tried + std::ssize(parts) > m_mostParts || clock.seconds() > seconds)
            return {};
        const Perturbation &part = parts.front();
        const Box box = Region(m_canvas, part, Region::Original::LeftOut).box(image, m_cuts);
        if (verifier.verify(box, image, keptClass, {.splits = splitsInPart}).verdict == ProofStatus::Stable)
            continue;
        for (const double light : {part.light.low, part.light.high}) {
            const Warp warp(m_canvas, part.change, {part.amount.middle(), part.down.middle(), light + 0.0});
            if (changesAnswer(warp, image, keptClass))
                return {Reality::Realised, warp.pose()};
        }
        const auto [lower, upper] = halvesOf(part);
        parts.insert(parts.end(), {lower, upper});
    }
    return {Reality::Cleared};
}

bool WitnessSearch::changesAnswer(const Warp &warp, std::span<const double> image, int keptClass) const
{
    return winnerOf(m_cuts.ensemble().scoresFrom(
               [&](int feature) { return warp.feature(image, feature); })) != keptClass;
}

/// Across the parameter that moves pixels' values most.
std::pair<Perturbation, Perturbation> WitnessSearch::halvesOf(const Perturbation &part) const
{
    constexpr double levelsPerPixel = 64;
    const double radius = std::max(m_canvas.width, m_canvas.height) / 4.0;
    const double pixelsPerUnit = part.change == Change::Rotation  ? radius * std::numbers::pi / 180
                                 : part.change == Change::Scaling ? radius / 100
                                                                  : 1;
    const double byAmount = part.amount.width() * pixelsPerUnit * levelsPerPixel;
    const double byDown = part.down.width() * levelsPerPixel;
    const auto range = part.light.width() > std::max(byAmount, byDown) ? &Perturbation::light
                       : byDown > byAmount                             ? &Perturbation::down
                                                                       : &Perturbation::amount;
    std::pair halves(part, part);
    (halves.first.*range).high = (halves.second.*range).low = (part.*range).middle();
    // Black pixels cross a threshold all at once. No box around that light can show it, however narrow.
    if (const auto cut = m_levelCuts.lower_bound(part.light.low);
        range == &Perturbation::light && cut != m_levelCuts.end() && *cut < part.light.high) {
        halves.first.light.high = *cut;
        halves.second.light.low = std::nextafter(*cut, HUGE_VAL);
    }
    return halves;
}

} // namespace latentlens::stability
