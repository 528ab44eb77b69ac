#include "widgets/space/Picking.h"
#include "widgets/space/SpaceViewPrivate.h"

#include <QMouseEvent>

#include <algorithm>
#include <cmath>

namespace latentlens {

using namespace space;

namespace {

constexpr double zoomStep = 1.25;

SpaceView::Combine combineFor(Qt::KeyboardModifiers modifiers)
{
    if (modifiers & Qt::ControlModifier)
        return SpaceView::Combine::Subtract;
    return modifiers & Qt::ShiftModifier ? SpaceView::Combine::Add : SpaceView::Combine::Replace;
}

Qt::CursorShape cursorFor(SpaceView::Tool tool)
{
    return tool == SpaceView::Tool::Orbit ? Qt::ArrowCursor : Qt::CrossCursor;
}

QPointF arrowStep(int key)
{
    constexpr double pixels = 24;
    return pixels * QPointF((key == Qt::Key_Right) - (key == Qt::Key_Left),
                            (key == Qt::Key_Down) - (key == Qt::Key_Up));
}

} // namespace

void SpaceView::Private::moveCamera(const std::function<void(Camera &)> &move)
{
    prepare();
    if (scene.visibleCount() == 0)
        return;
    move(camera);
    userMoved = true;
    layer.cameraMoved();
    setHovered(-1);
}

void SpaceView::Private::zoom(double factor, const std::optional<QPointF> &pixel)
{
    moveCamera([&](Camera &moved) {
        Camera::Vector anchor = pixel ? moved.unproject(*pixel) : moved.target;
        // Closing in on a point, not on the empty space before it, keeps the camera from flying past.
        constexpr float reach = 24;
        if (const int point = pixel && !moved.flat ? pickPoint(scene, moved.projector(), *pixel, reach) : -1;
            point >= 0)
            std::ranges::copy(scene.cloud().positions[point], anchor.begin());
        const double closest = std::min(moved.halfHeight, homeHalfHeight / 1e4);
        const double farthest = std::max(moved.halfHeight, homeHalfHeight * 1e6);
        moved.zoom(moved.halfHeight / std::clamp(moved.halfHeight / factor, closest, farthest), anchor);
    });
}

void SpaceView::Private::drag(const QPointF &position)
{
    constexpr double clickTolerance = 4;
    gesture->moved |= (position - gesture->start).manhattanLength() > clickTolerance;
    if (!gesture->moved)
        return;
    const QPointF step = position - std::exchange(gesture->last, position);
    switch (gesture->kind) {
    case Gesture::Kind::Orbit:
        return moveCamera([&step](Camera &moved) { moved.orbit(step); });
    case Gesture::Kind::Pan:
        return moveCamera([&step](Camera &moved) { moved.pan(step); });
    case Gesture::Kind::Lasso:
        gesture->outline << position;
        break;
    case Gesture::Kind::Box:
        gesture->outline = QPolygonF(QRectF(gesture->start, position));
        break;
    }
    setHovered(-1);
    view.update();
}

void SpaceView::Private::click(const QPointF &position, Combine combine)
{
    if (const int classIndex = classAt(position); classIndex >= 0)
        emit view.centroidClicked(classIndex, combine);
    else
        emit view.pointClicked(view.pointAt(position), combine);
}

int SpaceView::Private::classAt(const QPointF &position) const
{
    for (const auto &[classIndex, place] : view.labelPlaces())
        if (place.contains(position))
            return classIndex;
    return -1;
}

void SpaceView::Private::setHovered(int point)
{
    if (std::exchange(hovered, point) == point)
        return;
    view.update();
    emit view.pointHovered(point);
}

void SpaceView::Private::updateHover()
{
    if (!pointer || gesture || layer.isMoving())
        return;
    const bool onLabel = classAt(*pointer) >= 0;
    view.setCursor(onLabel ? Qt::PointingHandCursor : cursorFor(tool));
    setHovered(onLabel ? -1 : view.pointAt(*pointer));
}

void SpaceView::setTool(Tool tool)
{
    m_private->tool = tool;
    setCursor(cursorFor(tool));
}

void SpaceView::mousePressEvent(QMouseEvent *event)
{
    using Kind = Private::Gesture::Kind;
    if (m_private->gesture && (event->buttons() & ~event->button() & m_private->gesture->button))
        return;
    const bool pans =
        dimensions() == 2 || event->button() == Qt::MiddleButton || event->modifiers() & Qt::ShiftModifier;
    Kind kind = pans ? Kind::Pan : Kind::Orbit;
    if (event->button() == Qt::LeftButton && tool() != Tool::Orbit)
        kind = tool() == Tool::Lasso ? Kind::Lasso : Kind::Box;
    const QPointF position = event->position();
    m_private->gesture = {kind, event->button(), position, position, QPolygonF({position})};
    m_private->keyboardFocus = false;
}

void SpaceView::mouseMoveEvent(QMouseEvent *event)
{
    m_private->pointer = event->position();
    if (m_private->gesture)
        m_private->drag(event->position());
    else if (!m_private->hoverTimer.isActive())
        m_private->hoverTimer.start();
}

void SpaceView::mouseReleaseEvent(QMouseEvent *event)
{
    Private &d = *m_private;
    if (!d.gesture || d.gesture->button != event->button())
        return;
    if (event->position() != d.gesture->last)
        d.drag(event->position());
    const Private::Gesture gesture = *std::exchange(d.gesture, {});
    const Combine combine = combineFor(event->modifiers());
    update();
    d.prepare();
    if (gesture.moved && gesture.encloses())
        emit pointsEnclosed(enclosedPoints(d.scene, d.camera.projector(), gesture.outline), combine);
    else if (!gesture.moved && gesture.button == Qt::LeftButton)
        d.click(gesture.start, combine);
}

void SpaceView::wheelEvent(QWheelEvent *event)
{
    if (const int turn = event->angleDelta().y(); turn != 0)
        m_private->zoom(std::pow(zoomStep, turn / 120.0), event->position());
}

void SpaceView::keyPressEvent(QKeyEvent *event)
{
    const int key = event->key();
    if (event->modifiers() & (Qt::ControlModifier | Qt::AltModifier))
        return QWidget::keyPressEvent(event);
    if (const QPointF step = arrowStep(key); !step.isNull()) {
        const bool pans = dimensions() == 2 || event->modifiers() & Qt::ShiftModifier;
        m_private->moveCamera([&](Camera &camera) { pans ? camera.pan(step) : camera.orbit(step); });
    } else if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        m_private->zoom(key == Qt::Key_Minus ? 1 / zoomStep : zoomStep, {});
    } else if (key == Qt::Key_F) {
        frameSelection();
    } else if (key == Qt::Key_Home) {
        resetView();
    } else if (key == Qt::Key_Escape && m_private->gesture) {
        m_private->gesture.reset();
        update();
    } else {
        QWidget::keyPressEvent(event);
    }
}

void SpaceView::leaveEvent(QEvent *)
{
    m_private->pointer.reset();
    m_private->setHovered(-1);
}

void SpaceView::resizeEvent(QResizeEvent *event)
{
    if (event->oldSize().isValid() && isVisible())
        m_private->layer.cameraMoved();
    else
        m_private->layer.invalidate();
}

bool SpaceView::event(QEvent *event)
{
    if (event->type() == QEvent::Show || event->type() == QEvent::Hide) {
        m_private->layer.setActive(event->type() == QEvent::Show);
    } else if (event->type() == QEvent::FocusIn) {
        const Qt::FocusReason reason = static_cast<QFocusEvent *>(event)->reason();
        m_private->keyboardFocus = reason == Qt::TabFocusReason || reason == Qt::BacktabFocusReason;
    } else if (event->type() == QEvent::ShortcutOverride && m_private->gesture) {
        // Escape drops the lasso, whatever else the window uses it for.
        event->setAccepted(static_cast<QKeyEvent *>(event)->key() == Qt::Key_Escape);
    }
    return QWidget::event(event);
}

} // namespace latentlens
