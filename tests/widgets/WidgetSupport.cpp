#include "tests/widgets/WidgetSupport.h"

#include "core/base/Random.h"

#include <QApplication>
#include <QWheelEvent>

#include <numbers>

namespace latentlens::test {

void showAt(QWidget &widget, const QSize &size)
{
    // In the corner, away from the display's own pointer, which would hover.
    widget.setGeometry({QPoint(0, 0), size});
    widget.show();
    QVERIFY(QTest::qWaitForWindowExposed(&widget));
    QCoreApplication::processEvents();
}

void click(QWidget &widget, const QPointF &position, Qt::KeyboardModifiers modifiers)
{
    QTest::mouseClick(widget.windowHandle(), Qt::LeftButton, modifiers, position.toPoint());
}

void hover(QWidget &widget, const QPointF &position)
{
    QTest::mouseMove(widget.windowHandle(), position.toPoint());
}

void drag(QWidget &widget, const QList<QPoint> &path, Qt::KeyboardModifiers modifiers, Qt::MouseButton button)
{
    QTest::mousePress(widget.windowHandle(), button, modifiers, path.first());
    for (const QPoint &point : path.mid(1))
        QTest::mouseMove(widget.windowHandle(), point);
    QTest::mouseRelease(widget.windowHandle(), button, modifiers, path.last());
}

void turnWheel(QWidget &widget, const QPointF &position, int notches)
{
    QWheelEvent event(position, widget.mapToGlobal(position), {}, {0, 120 * notches}, Qt::NoButton,
                      Qt::NoModifier, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&widget, &event);
}

int difference(const QColor &a, const QColor &b)
{
    return std::max(
        {std::abs(a.red() - b.red()), std::abs(a.green() - b.green()), std::abs(a.blue() - b.blue())});
}

QColor colourAt(QWidget &widget, const QPointF &position)
{
    QCoreApplication::processEvents();
    return widget.grab().toImage().pixelColor(int(position.x()), int(position.y()));
}

std::shared_ptr<Cloud> clusters(int classes, int pointsEach)
{
    auto cloud = std::make_shared<Cloud>();
    RandomStream random(1);
    for (int index = 0; index < classes; ++index) {
        const double angle = 2 * std::numbers::pi * index / classes;
        for (int i = 0; i < pointsEach; ++i) {
            cloud->positions.push_back({float(10 * std::cos(angle) + random.normal()),
                                        float(6 * std::sin(angle) + random.normal()),
                                        float(random.normal())});
            cloud->classes.push_back(index);
        }
    }
    return cloud;
}

std::shared_ptr<Cloud> lattice()
{
    auto cloud = std::make_shared<Cloud>();
    for (int row = 0; row < 5; ++row) {
        for (int column = 0; column < 5; ++column) {
            cloud->positions.push_back({float(column - 2), float(2 - row), 0});
            cloud->classes.push_back(row);
        }
    }
    return cloud;
}

bool settle(SpaceView &view)
{
    const bool rested = QTest::qWaitFor([&view] { return view.isAtRest(); }, 60'000);
    view.repaint();
    return rested;
}

} // namespace latentlens::test
