#include "widgets/space/Links.h"

#include "widgets/common/Theme.h"

#include <QPainter>

#include <algorithm>
#include <cmath>
#include <optional>

namespace latentlens::space {
namespace {

bool canShow(const Scene &scene, const Link &link)
{
    const int size = std::min(scene.cloud().size(), int(scene.states().size()));
    return link.from >= 0 && link.from < size && link.to >= 0 && link.to < size && scene.isVisible(link.to);
}

std::optional<QLineF> lineOf(const Scene &scene, const Projector &projector, const Link &link)
{
    const ScreenPoint from = projector(scene.cloud().positions[link.from]);
    const ScreenPoint to = projector(scene.cloud().positions[link.to]);
    if (!from.isInFront() || !to.isInFront() || !std::isfinite(from.x + from.y + to.x + to.y))
        return std::nullopt;
    return QLineF(from.point(), to.point());
}

QColor colourOf(const Scene &scene, int point)
{
    switch (scene.looks.colourBy) {
    case ColourBy::Class:
        return scene.looks.classColours.colour(scene.cloud().classOf(point));
    case ColourBy::Set:
        return dataSetColour(scene.cloud().setOf(point));
    default:
        return Theme::colour(Theme::Role::Muted);
    }
}

} // namespace

std::vector<Link> visibleLinks(const Scene &scene, std::span<const Link> links)
{
    std::vector<Link> shown;
    for (const Link &link : links) {
        if (canShow(scene, link) && !(scene.isDimmed(link.from) && scene.isDimmed(link.to)))
            shown.push_back(link);
    }
    return shown;
}

void paintLinks(QPainter &painter, const Scene &scene, const Projector &projector,
                std::span<const Link> links)
{
    const std::size_t count = std::min<std::size_t>(links.size(), mostLinks);
    const float opacity = std::clamp(8 / std::sqrt(float(count) + 1), 0.2F, 0.8F);
    for (std::size_t index = 0; index < count; ++index) {
        const Link &link = links[index * links.size() / count];
        if (const std::optional line = lineOf(scene, projector, link)) {
            QColor colour = colourOf(scene, link.to);
            colour.setAlphaF(opacity);
            // A width of 0 takes the painter's quick path for hairlines.
            painter.setPen(QPen(colour, 0));
            painter.drawLine(*line);
        }
    }
}

void paintLinksOf(QPainter &painter, const Scene &scene, const Projector &projector,
                  std::span<const Link> links, int point)
{
    if (point < 0)
        return;
    const QColor ink = Theme::colour(Theme::Role::Text);
    for (const Link &link : links) {
        if ((link.from != point && link.to != point) || !canShow(scene, link))
            continue;
        if (const std::optional line = lineOf(scene, projector, link)) {
            painter.setPen(QPen(ink, 1.5));
            painter.setBrush(ink);
            painter.drawLine(*line);
            painter.drawEllipse(line->p1(), 2.5, 2.5);
        }
    }
}

} // namespace latentlens::space
