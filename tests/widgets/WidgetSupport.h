#pragma once

#include "tests/support/TestSupport.h"
#include "widgets/space/SpaceView.h"

#include <QSignalSpy>

/// Events go to the widget's window, as the platform would send them.
namespace latentlens::test {

void showAt(QWidget &widget, const QSize &size);
void click(QWidget &widget, const QPointF &position, Qt::KeyboardModifiers modifiers = {});
void hover(QWidget &widget, const QPointF &position);
void drag(QWidget &widget, const QList<QPoint> &path, Qt::KeyboardModifiers modifiers = {},
          Qt::MouseButton button = Qt::LeftButton);
void turnWheel(QWidget &widget, const QPointF &position, int notches);

/// The largest difference in any channel.
int difference(const QColor &a, const QColor &b);
QColor colourAt(QWidget &widget, const QPointF &position);

/// Round clusters on a circle, sorted by class.
std::shared_ptr<Cloud> clusters(int classes, int pointsEach);
/// Five rows of five, a class a row, one unit apart in the plane z = 0.
std::shared_ptr<Cloud> lattice();
/// Waits until the whole cloud is on screen.
bool settle(SpaceView &view);

} // namespace latentlens::test
