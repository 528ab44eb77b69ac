#include "widgets/space/Stacking.h"

#include "widgets/common/Theme.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace latentlens::space {
namespace {

std::vector<QColor> paletteOf(const Scene &scene)
{
    std::vector<QColor> colours;
    switch (scene.looks.colourBy) {
    case ColourBy::Class:
        for (int index = -1; index < scene.classCount(); ++index)
            colours.push_back(scene.looks.classColours.colour(index));
        break;
    case ColourBy::Set:
        for (int set = 0; set < scene.setCount(); ++set)
            colours.push_back(dataSetColour(set));
        break;
    case ColourBy::Score:
        for (int level = 0; level <= ScoreScale::highestLevel; ++level)
            colours.push_back(scoreColour(double(level) / ScoreScale::highestLevel));
        colours.push_back(Theme::colour(Theme::Role::Neutral));
        break;
    }
    return colours;
}

/// Mixed, not made transparent, since a thousand faint points on top of each other are not faint.
QRgb dimmed(const QColor &colour, const QColor &neutral, const QColor &surface)
{
    const auto mix = [&](int (QColor::*channel)() const) {
        return qRound(0.1 * (colour.*channel)() + 0.17 * (neutral.*channel)() + 0.73 * (surface.*channel)());
    };
    return qRgba(mix(&QColor::red), mix(&QColor::green), mix(&QColor::blue), 200);
}

double diameterFor(double count, const QSize &size)
{
    const double room = double(size.width()) * size.height() / std::max(count, 1.0);
    return std::clamp(1.9 * std::pow(room, 0.2), 1.5, 8.0);
}

} // namespace

void Stack::sort(const auto &points)
{
    constexpr std::uint16_t skipped = stackHeight;
    const auto &states = m_scene.states();
    const auto &positions = m_scene.cloud().positions;
    std::vector<std::uint16_t> levels(points.size(), skipped);
    std::vector<int> starts(stackHeight + 1);
    for (std::size_t i = 0; i < levels.size(); ++i) {
        const int point = points[i];
        if (states[point] == PointState::Hidden)
            continue;
        if (const ScreenPoint screen = m_projector(positions[point]); m_projector.isOnScreen(screen)) {
            levels[i] = std::uint16_t(stackLevel(m_scene, point, screen, m_projector.flat));
            ++starts[levels[i] + 1];
        }
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    m_dimmedCount = starts[depthSteps];
    m_order.resize(starts.back());
    for (std::size_t i = 0; i < levels.size(); ++i)
        if (levels[i] != skipped)
            m_order[starts[levels[i]]++] = points[i];
}

Stack::Stack(const Scene &scene, const Projector &projector, double pixelRatio, Extent extent)
    : m_scene(scene)
    , m_projector(projector)
{
    if (extent == Extent::Whole) {
        sort(std::views::iota(0, scene.cloud().size()));
        choosePens(pixelRatio, 1);
    } else {
        sort(scene.sample());
        choosePens(pixelRatio, std::max(1.0, double(scene.visibleCount()) / Scene::sampleLimit));
    }
}

void Stack::choosePens(double pixelRatio, double thinning)
{
    // A sample's dots lie between its own size and the whole cloud's, so that little changes at rest.
    const double weight = std::sqrt(thinning);
    const auto count = double(m_order.size());
    const double litDot = diameterFor((count - m_dimmedCount) * weight, m_projector.size);
    const double dimmedDot = diameterFor(count * weight, m_projector.size);
    const auto crossFor = [](double dot) { return std::min(2.1 * dot, dot + 3.5); };
    m_lit = {.dot = float(litDot * pixelRatio), .cross = float(crossFor(litDot) * pixelRatio)};
    m_dimmed = {.dot = float(dimmedDot * pixelRatio), .cross = float(crossFor(dimmedDot) * pixelRatio)};

    const int opacity = qRound(std::clamp(120 + 22 * litDot, 150.0, 235.0));
    const QColor neutral = Theme::colour(Theme::Role::Neutral);
    const QColor surface = Theme::colour(Theme::Role::Surface);
    for (const QColor &colour : paletteOf(m_scene)) {
        m_lit.colours.push_back(qRgba(colour.red(), colour.green(), colour.blue(), opacity));
        m_dimmed.colours.push_back(dimmed(colour, neutral, surface));
    }
}

inline std::size_t Stack::colourSlot(int point) const
{
    if (m_scene.looks.colourBy == ColourBy::Class)
        return std::max(m_scene.cloud().classOf(point), -1) + 1;
    return m_scene.looks.colourBy == ColourBy::Set ? m_scene.cloud().setOf(point)
                                                   : m_scene.looks.scores.levelOf(point);
}

std::vector<Marker> Stack::markers(std::span<const int> points) const
{
    const Cloud &cloud = m_scene.cloud();
    std::vector<Marker> result(points.size());
    std::ranges::transform(points, result.begin(), [&](int point) {
        const Pen &pen = m_scene.isDimmed(point) ? m_dimmed : m_lit;
        const bool cross = m_scene.looks.errorsMarked && cloud.isError(point);
        return Marker{m_projector.toViewUnits(cloud.positions[point]), pen.colours[colourSlot(point)],
                      cross ? pen.cross : pen.dot, float(cross)};
    });
    return result;
}

} // namespace latentlens::space
