#pragma once

#include "widgets/space/CloudLayer.h"
#include "widgets/space/Landmarks.h"
#include "widgets/space/Links.h"
#include "widgets/space/SpaceView.h"
#include "widgets/space/Thumbnails.h"

#include <QPolygonF>

namespace latentlens {

class SpaceView::Private
{
public:
    struct Gesture
    {
        enum class Kind { Orbit, Pan, Lasso, Box };

        bool encloses() const { return kind == Kind::Lasso || kind == Kind::Box; }

        Kind kind;
        Qt::MouseButton button;
        QPointF start;
        QPointF last;
        QPolygonF outline;
        bool moved = false; ///< Until then it is a click.
    };

    explicit Private(SpaceView &owner);

    /// Applies what the setters have put off.
    void prepare();
    void overlaysChanged();
    void frameChanged();
    void updateThumbnails();

    void moveCamera(const std::function<void(space::Camera &)> &move);
    void zoom(double factor, const std::optional<QPointF> &pixel);
    void drag(const QPointF &position);
    void click(const QPointF &position, Combine combine);
    int classAt(const QPointF &position) const;
    void setHovered(int point);
    void updateHover();

    QString statusText(const space::Frame &frame) const;
    /// The frame with everything on it that does not follow the pointer.
    QImage compose(const space::Frame &frame);
    void paintRing(QPainter &painter, int point, const QColor &colour) const;
    void paintPointer(QPainter &painter) const;

    SpaceView &view;
    space::Scene scene;
    space::Camera camera;
    space::CloudLayer layer;

    int dimensions = 3;
    bool userMoved = false;
    bool needsFraming = true;
    double homeHalfHeight = 1;
    space::Box bounds;

    QString caption;
    int current = -1;
    bool thumbnailsShown = true;
    ThumbnailSource thumbnailSource;
    Describer describer;
    space::Thumbnails thumbnails;
    std::vector<space::Landmark> landmarks;
    std::vector<Link> links;
    QImage composed; ///< Null when out of date.

    Tool tool = Tool::Orbit;
    std::optional<Gesture> gesture;
    std::optional<QPointF> pointer;
    QTimer hoverTimer;
    int hovered = -1;
    bool keyboardFocus = false;
};

} // namespace latentlens
