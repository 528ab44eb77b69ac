#pragma once

#include "widgets/space/Camera.h"
#include "widgets/space/Scene.h"

#include <span>

class QPainter;

namespace latentlens::space {

/// More lines than this would hide the cloud, so an even sample of them is drawn.
inline constexpr int mostLinks = 1500;

std::vector<Link> visibleLinks(const Scene &scene, std::span<const Link> links);

void paintLinks(QPainter &painter, const Scene &scene, const Projector &projector,
                std::span<const Link> links);
/// In bold, the lines that start or end at one point.
void paintLinksOf(QPainter &painter, const Scene &scene, const Projector &projector,
                  std::span<const Link> links, int point);

} // namespace latentlens::space
