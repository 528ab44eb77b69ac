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
    case ColourBy::Group:
        colours = scene.looks.groups.palette;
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
        return qRound(0.1 * (colour.*channel)() + 0.13 * (neutral.*channel)() + 0.77 * (surface.*channel)());
    };
    return qRgba(mix(&QColor::red), mix(&QColor::green), mix(&QColor::blue), 200);
}

double diameterFor(double count, const QSize &size)
{
    const double room = double(size.width()) * size.height() / std::max(count, 1.0);
    return std::clamp(1.7 * std::pow(room, 0.21), 1.4, 8.0);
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
    m_pinnedCount = starts[3 * depthSteps] - starts[2 * depthSteps];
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
    const auto penFor = [&](int count) {
        const double dot = diameterFor(count * std::sqrt(thinning), m_projector.size);
        return Pen{.dot = float(dot * pixelRatio),
                   .cross = float(std::min(2.3 * dot, dot + 3.5) * pixelRatio)};
    };
    m_dimmed = penFor(int(m_order.size()));
    m_lit = penFor(int(m_order.size()) - m_dimmedCount);
    m_pinned = penFor(m_pinnedCount);

    const double opacity = std::clamp(110 + 22 * m_lit.dot / pixelRatio, 140.0, 235.0);
    const QColor neutral = Theme::colour(Theme::Role::Neutral);
    const QColor surface = Theme::colour(Theme::Role::Surface);
    const QColor firstSet = dataSetColour(0);
    for (const QColor &colour : paletteOf(m_scene)) {
        // The greys are a backdrop, and let the colours through.
        const bool faint = (colour == neutral || colour == firstSet) && m_order.size() > 1000;
        m_lit.colours.push_back(
            qRgba(colour.red(), colour.green(), colour.blue(), qRound(faint ? opacity / 2.5 : opacity)));
        m_pinned.colours.push_back(colour.rgb());
        m_dimmed.colours.push_back(dimmed(colour, neutral, surface));
    }
}

inline std::size_t Stack::colourSlot(int point) const
{
    if (m_scene.looks.colourBy == ColourBy::Class)
        return std::max(m_scene.cloud().classOf(point), -1) + 1;
    if (m_scene.looks.colourBy == ColourBy::Group)
        return m_scene.looks.groups.placeOf(point);
    return m_scene.looks.colourBy == ColourBy::Set ? m_scene.cloud().setOf(point)
                                                   : m_scene.looks.scores.levelOf(point);
}

std::vector<Marker> Stack::markers(std::span<const int> points) const
{
    const Cloud &cloud = m_scene.cloud();
    std::vector<Marker> result(points.size());
    std::ranges::transform(points, result.begin(), [&](int point) {
        const Pen &pen = m_scene.isDimmed(point) ? m_dimmed : m_scene.isPinned(point) ? m_pinned : m_lit;
        const bool cross = m_scene.looks.errorsMarked && cloud.isError(point);
        return Marker{m_projector.toViewUnits(cloud.positions[point]), pen.colours[colourSlot(point)],
                      cross ? pen.cross : pen.dot, float(cross)};
    });
    return result;
}

} // namespace latentlens::space
