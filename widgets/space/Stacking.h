#pragma once

#include "widgets/space/Camera.h"
#include "widgets/space/Scene.h"

#include <span>

namespace latentlens::space {

inline constexpr int depthSteps = 1024;
inline constexpr int stackHeight = 4 * depthSteps;

/// Higher is drawn later: dimmed points, plain ones, pinned classes, and errors while they are few.
/// Within each, far before near; in 2D, shuffled, so that the last class of sorted data does not bury the
/// rest.
inline int stackLevel(const Scene &scene, int point, const ScreenPoint &screen, bool flat)
{
    constexpr int fewErrors = 3000;
    const bool raised =
        scene.looks.errorsMarked && scene.errorCount() <= fewErrors && scene.cloud().isError(point);
    const int layer = scene.isDimmed(point) ? 0 : raised ? 3 : 1 + int(scene.isPinned(point));
    const int step =
        flat ? int((std::uint32_t(point) * 2654435761U) >> 22) : int(depthSteps / (1 + screen.depth));
    return layer * depthSteps + step;
}

/// One point as the renderers take it.
struct Marker
{
    Position position; ///< In view units.
    QRgb colour;
    float diameter; ///< In pixels of the image.
    float cross;    ///< 1 for a cross, 0 for a dot.
};

/// The points of one frame that are on screen, from back to front, and how each looks.
class Stack
{
public:
    enum class Extent { Sample, Whole };

    Stack(const Scene &scene, const Projector &projector, double pixelRatio, Extent extent);

    const std::vector<int> &order() const { return m_order; }
    std::vector<Marker> markers(std::span<const int> points) const;

private:
    struct Pen
    {
        std::vector<QRgb> colours; ///< By colourSlot.
        float dot = 1;
        float cross = 1;
    };

    void sort(const auto &points);
    void choosePens(double pixelRatio, double thinning);
    std::size_t colourSlot(int point) const;

    const Scene &m_scene;
    Projector m_projector;
    std::vector<int> m_order;
    int m_dimmedCount = 0;
    int m_pinnedCount = 0;
    Pen m_lit;
    Pen m_dimmed;
    Pen m_pinned;
};

} // namespace latentlens::space
