#pragma once

#include "widgets/space/Stacking.h"

#include <QImage>

namespace latentlens::space {

/// Draws markers into an image with a clear background, in the order given and in as many batches as suits.
///
/// The view shows that image rather than being an OpenGL widget. So overlays never redraw the cloud, a large
/// frame is spread over turns of the event loop, and the rest of the window does not depend on OpenGL.
class PointRenderer
{
public:
    virtual ~PointRenderer() = default;

    virtual void begin(const Camera &camera, const QSize &pixels) = 0;
    virtual void draw(std::span<const Marker> markers) = 0;
    virtual QImage finish() = 0;
};

/// Null, with the reason in `problem`, where OpenGL cannot be used.
std::unique_ptr<PointRenderer> makeVtkRenderer(QString &problem);

/// For flat cameras only.
std::unique_ptr<PointRenderer> makePainterRenderer();

} // namespace latentlens::space
