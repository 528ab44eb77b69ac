#include "widgets/common/Icons.h"

#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QPixmapCache>
#include <QSvgRenderer>

#include <functional>

namespace latentlens {
namespace {

/// Draws an SVG text at any size, with a colour put in the place of currentColor.
class TintedEngine : public QIconEngine
{
public:
    using Tint = std::function<QColor(QIcon::Mode, QIcon::State)>;

    TintedEngine(QString name, Tint tint)
        : m_name(std::move(name))
        , m_tint(std::move(tint))
    {
    }

    static QString path(const QString &name) { return ":/icons/" + name + ".svg"; }

    QIconEngine *clone() const override { return new TintedEngine(m_name, m_tint); }
    QString iconName() override { return m_name; }

    QList<QSize> availableSizes(QIcon::Mode, QIcon::State) override
    {
        return {{16, 16}, {32, 32}, {64, 64}, {128, 128}};
    }

    void paint(QPainter *painter, const QRect &rect, QIcon::Mode mode, QIcon::State state) override
    {
        const QPixmap picture = scaledPixmap(rect.size(), mode, state, painter->device()->devicePixelRatio());
        QRectF target({}, picture.deviceIndependentSize());
        target.moveCenter(QRectF(rect).center());
        painter->drawPixmap(target.topLeft().toPoint(), picture);
    }

    QPixmap pixmap(const QSize &size, QIcon::Mode mode, QIcon::State state) override
    {
        return scaledPixmap(size, mode, state, 1);
    }

    QPixmap scaledPixmap(const QSize &size, QIcon::Mode mode, QIcon::State state, qreal scale) override
    {
        const int side = qRound(std::min(size.width(), size.height()) * scale);
        const QString colour = m_tint(mode, state).name();
        const QString key = QString("icon %1 %2 %3 %4").arg(m_name, colour).arg(side).arg(scale);
        QPixmap picture;
        if (side > 0 && !QPixmapCache::find(key, &picture)) {
            picture = render(side, colour);
            picture.setDevicePixelRatio(scale);
            QPixmapCache::insert(key, picture);
        }
        return picture;
    }

private:
    QPixmap render(int side, const QString &colour) const
    {
        QPixmap picture(side, side);
        picture.fill(Qt::transparent);
        if (QFile file(path(m_name)); file.open(QIODevice::ReadOnly)) {
            QPainter painter(&picture);
            QSvgRenderer(file.readAll().replace("currentColor", colour.toLatin1())).render(&painter);
        }
        return picture;
    }

    QString m_name;
    Tint m_tint;
};

QIcon inOneColour(const QString &name, const QColor &colour)
{
    return QIcon(new TintedEngine(name, [colour](QIcon::Mode, QIcon::State) { return colour; }));
}

} // namespace

QIcon themedIcon(const QString &name, Theme::Role role)
{
    if (!QFile::exists(TintedEngine::path(name)))
        return {};
    return QIcon(new TintedEngine(name, [role](QIcon::Mode mode, QIcon::State state) {
        if (mode == QIcon::Disabled)
            return Theme::colour(Theme::Role::Disabled);
        return Theme::colour(state == QIcon::On && role == Theme::Role::Text ? Theme::Role::AccentText
                                                                             : role);
    }));
}

QIcon colourChip(const QColor &colour)
{
    return inOneColour("chip", colour);
}

QIcon applicationIcon()
{
    return inOneColour("app", Qt::white);
}

} // namespace latentlens
