#pragma once

#include "widgets/space/Scene.h"

#include <QList>
#include <QRectF>

class QImage;
class QPainter;

/// The text round the cloud. Each function returns the place that it took.
namespace latentlens::space {

QRectF paintCaption(QPainter &painter, const QSize &view, const QString &text);
QRectF paintLegend(QPainter &painter, const QSize &view, const Scene &scene);
QRectF paintWarning(QPainter &painter, const QSize &room, const QString &text);

/// Beside the point, and inside the view.
QRectF paintHoverCard(QPainter &painter, const QSize &view, const QPointF &point, const QImage &thumbnail,
                      const QString &text);

} // namespace latentlens::space
