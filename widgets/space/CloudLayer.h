#pragma once

#include "widgets/space/PointRenderer.h"

#include <QTimer>

#include <functional>
#include <optional>

namespace latentlens::space {

struct Frame
{
    /// With more points than this on screen, the view is not close.
    static constexpr std::size_t closeLimit = 20'000;

    QImage image;
    Projector projector;
    int pointCount = 0;
    bool thinned = false;
    std::vector<int> closePoints; ///< Those on screen; empty unless they are few.
};

/// Decides when the cloud is drawn and how much of it: a sample at once while the camera moves, and
/// afterwards the whole, a batch for each turn of the event loop.
class CloudLayer
{
public:
    struct Hooks
    {
        std::function<void()> prepare; ///< Brings the scene and the camera up to date.
        std::function<void()> frameChanged;
    };

    CloudLayer(const Scene &scene, const Camera &camera, Hooks hooks);

    /// Must follow every change of the scene, since a frame in the making reads it.
    void invalidate();
    void cameraMoved();
    /// Nothing is drawn unasked while the view is hidden.
    void setActive(bool active);
    void setPixelRatio(double ratio);

    void drawNow();
    /// Draws at once if the frame on screen has the wrong size.
    void ensureFits();
    /// A whole frame that does not go on screen.
    Frame render(double pixelRatio);

    const Frame &frame() const { return m_frame; }
    int framesDrawn() const { return m_framesDrawn; }
    bool isCurrent() const { return m_current; }
    bool isMoving() const { return m_rest.isActive(); }
    /// Empty while OpenGL is in use.
    QString problem();

private:
    struct Job
    {
        Stack stack;
        Frame frame;
        double pixelRatio;
        std::size_t done = 0;
    };

    PointRenderer &renderer();
    void schedule();
    void step();
    void start(Stack::Extent extent, double pixelRatio);
    bool drawBatch();
    Frame complete();
    void publish();

    const Scene &m_scene;
    const Camera &m_camera;
    Hooks m_hooks;
    std::unique_ptr<PointRenderer> m_renderer;
    QString m_problem;
    std::optional<Job> m_job;
    Frame m_frame;
    QTimer m_next;
    QTimer m_rest;
    double m_pixelRatio = 1;
    int m_framesDrawn = 0;
    bool m_active = false;
    bool m_current = false;     ///< The frame on screen shows the present scene, if only by a sample.
    bool m_interrupted = false; ///< Changes come faster than whole frames.
};

} // namespace latentlens::space
