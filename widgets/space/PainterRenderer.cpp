#include "widgets/space/PointRenderer.h"

#include <QHash>
#include <QPainter>
#include <QtMath>

namespace latentlens::space {
namespace {

QImage makeSprite(const Marker &marker)
{
    const int side = qCeil(marker.diameter + 1) | 1;
    QImage sprite(side, side, QImage::Format_ARGB32_Premultiplied);
    sprite.fill(Qt::transparent);
    QPainter painter(&sprite);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(side / 2.0, side / 2.0);
    const double radius = marker.diameter / 2;
    if (marker.cross > 0) {
        const double arm = 0.75 * radius;
        painter.setPen(QPen(QColor::fromRgb(marker.colour).darker(125), std::max(1.0, 0.42 * radius)));
        painter.drawLine(QPointF(-arm, -arm), QPointF(arm, arm));
        painter.drawLine(QPointF(-arm, arm), QPointF(arm, -arm));
    } else {
        painter.setPen(Qt::NoPen);
        painter.setBrush(QColor::fromRgba(marker.colour));
        painter.drawEllipse(QPointF(), radius, radius);
    }
    return sprite;
}

class PainterRenderer : public PointRenderer
{
public:
    void begin(const Camera &, const QSize &pixels) override
    {
        m_image = QImage(pixels, QImage::Format_ARGB32_Premultiplied);
        m_image.fill(Qt::transparent);
        m_sprites.clear();
    }

    void draw(std::span<const Marker> markers) override
    {
        QPainter painter(&m_image);
        const double halfWidth = m_image.width() / 2.0;
        const double halfHeight = m_image.height() / 2.0;
        for (const Marker &marker : markers) {
            const QImage &sprite = spriteFor(marker);
            const int middle = sprite.width() / 2;
            painter.drawImage(int(halfWidth + marker.position[0] * halfHeight) - middle,
                              int(halfHeight - marker.position[1] * halfHeight) - middle, sprite);
        }
    }

    QImage finish() override { return std::exchange(m_image, {}); }

private:
    const QImage &spriteFor(const Marker &marker)
    {
        QImage &sprite = m_sprites[quint64(marker.colour) << 32 | quint64(16 * marker.diameter) << 1 |
                                   quint64(marker.cross > 0)];
        if (sprite.isNull())
            sprite = makeSprite(marker);
        return sprite;
    }

    QImage m_image;
    QHash<quint64, QImage> m_sprites;
};

} // namespace

std::unique_ptr<PointRenderer> makePainterRenderer()
{
    return std::make_unique<PainterRenderer>();
}

} // namespace latentlens::space
