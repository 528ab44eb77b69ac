#include "widgets/space/Picking.h"

#include "widgets/space/Stacking.h"

#include <algorithm>
#include <cmath>

namespace latentlens::space {
namespace {

void forEachOnScreen(const Scene &scene, const Projector &projector, auto visit)
{
    const auto &states = scene.states();
    const auto &positions = scene.cloud().positions;
    for (std::size_t point = 0; point < states.size(); ++point) {
        if (states[point] == PointState::Hidden)
            continue;
        if (const ScreenPoint screen = projector(positions[point]); projector.isOnScreen(screen))
            visit(int(point), screen);
    }
}

/// A polygon's edges by row of pixels, so that a point meets the two or three of its row and not thousands.
class Outline
{
public:
    Outline(const QPolygonF &polygon, int height)
        : m_rows(height + 1)
    {
        for (qsizetype i = 0; i < polygon.size(); ++i)
            add(polygon[i], polygon[(i + 1) % polygon.size()], height);
    }

    bool contains(const ScreenPoint &p) const
    {
        int winding = 0;
        for (const Edge &edge : m_rows[std::size_t(p.y)])
            if (p.y >= edge.top && p.y < edge.bottom && p.x >= edge.x + (p.y - edge.top) * edge.slope)
                winding += edge.direction;
        return winding != 0;
    }

private:
    struct Edge
    {
        float top;
        float bottom;
        float x;
        float slope;
        int direction;
    };

    void add(QPointF from, QPointF to, int height)
    {
        if (from.y() == to.y())
            return;
        const int direction = from.y() < to.y() ? 1 : -1;
        if (direction < 0)
            std::swap(from, to);
        const Edge edge{float(from.y()), float(to.y()), float(from.x()),
                        float((to.x() - from.x()) / (to.y() - from.y())), direction};
        for (int row = std::max(0, int(from.y())); row <= std::min(height, int(to.y())); ++row)
            m_rows[row].push_back(edge);
    }

    std::vector<std::vector<Edge>> m_rows;
};

} // namespace

int pickPoint(const Scene &scene, const Projector &projector, const QPointF &pixel, float reach)
{
    constexpr float underPointer = 1.5F;
    const auto x = float(pixel.x());
    const auto y = float(pixel.y());
    int best = -1;
    std::pair<int, float> bestRank{-2, 0};
    forEachOnScreen(scene, projector, [&](int point, const ScreenPoint &screen) {
        const float squared = (screen.x - x) * (screen.x - x) + (screen.y - y) * (screen.y - y);
        if (squared > reach * reach)
            return;
        // Lit points are drawn larger, and are what the user is aiming at.
        const float cover =
            scene.selectedCount() > 0 && !scene.isDimmed(point) ? 2.5F * underPointer : underPointer;
        const int level = squared <= cover * cover ? stackLevel(scene, point, screen, projector.flat) : -1;
        if (const std::pair rank{level, -squared}; rank >= bestRank) {
            bestRank = rank;
            best = point;
        }
    });
    return best;
}

std::vector<int> enclosedPoints(const Scene &scene, const Projector &projector, const QPolygonF &outline)
{
    const Outline edges(outline, projector.size.height());
    std::vector<int> points;
    forEachOnScreen(scene, projector, [&](int point, const ScreenPoint &screen) {
        if (edges.contains(screen))
            points.push_back(point);
    });
    return points;
}

std::vector<int> sampleOfSelection(const Scene &scene)
{
    const int stride = 1 + scene.selectedCount() / Scene::sampleLimit;
    std::vector<int> points;
    int seen = 0;
    for (std::size_t point = 0; point < scene.states().size(); ++point)
        if (scene.states()[point] == PointState::Selected && seen++ % stride == 0)
            points.push_back(int(point));
    return points;
}

} // namespace latentlens::space
