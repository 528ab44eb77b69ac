#include "widgets/space/CloudLayer.h"

#include <algorithm>

namespace latentlens::space {
namespace {

constexpr int restMilliseconds = 160;
/// Up to here a whole frame comes so soon that a sample before it would only flicker.
constexpr int quickLimit = 120'000;

} // namespace

CloudLayer::CloudLayer(const Scene &scene, const Camera &camera, Hooks hooks)
    : m_scene(scene)
    , m_camera(camera)
    , m_hooks(std::move(hooks))
{
    m_next.setSingleShot(true);
    m_next.callOnTimeout([this] { step(); });
    m_rest.setSingleShot(true);
    m_rest.setInterval(restMilliseconds);
    m_rest.callOnTimeout([this] {
        if (m_current && !m_frame.thinned)
            m_hooks.frameChanged();
        schedule();
    });
}

void CloudLayer::invalidate()
{
    m_interrupted |= m_job.has_value();
    m_job.reset();
    m_current = false;
    schedule();
}

void CloudLayer::cameraMoved()
{
    m_rest.start();
    invalidate();
}

void CloudLayer::setActive(bool active)
{
    m_active = active;
    schedule();
}

void CloudLayer::setPixelRatio(double ratio)
{
    if (std::exchange(m_pixelRatio, ratio) != ratio)
        invalidate();
}

void CloudLayer::drawNow()
{
    m_hooks.prepare();
    start(isMoving() ? Stack::Extent::Sample : Stack::Extent::Whole, m_pixelRatio);
    publish();
}

void CloudLayer::ensureFits()
{
    if (m_frame.projector.size == m_camera.size)
        return;
    m_hooks.prepare();
    start(Stack::Extent::Sample, m_pixelRatio);
    publish();
}

Frame CloudLayer::render(double pixelRatio)
{
    m_hooks.prepare();
    start(Stack::Extent::Whole, pixelRatio);
    Frame result = complete();
    schedule();
    return result;
}

QString CloudLayer::problem()
{
    renderer();
    return m_problem;
}

PointRenderer &CloudLayer::renderer()
{
    if (!m_renderer)
        m_renderer = makeVtkRenderer(m_problem);
    if (!m_renderer)
        m_renderer = makePainterRenderer();
    return *m_renderer;
}

void CloudLayer::schedule()
{
    const bool wanted = !m_current || (m_frame.thinned && !isMoving());
    if (!m_active || !wanted)
        m_next.stop();
    else if (!m_next.isActive())
        m_next.start(0);
}

void CloudLayer::step()
{
    if (!m_job) {
        m_hooks.prepare();
        const bool hurried = isMoving() || m_interrupted || m_scene.visibleCount() > quickLimit;
        start(!m_current && hurried ? Stack::Extent::Sample : Stack::Extent::Whole, m_pixelRatio);
        // Sorting a large cloud is enough for one turn.
        if (m_job->frame.pointCount > quickLimit)
            return schedule();
    }
    if (drawBatch())
        publish();
    else
        schedule();
}

void CloudLayer::start(Stack::Extent extent, double pixelRatio)
{
    const Projector projector = m_camera.projector();
    const int count = extent == Stack::Extent::Whole ? m_scene.visibleCount() : int(m_scene.sample().size());
    m_job.emplace(
        Stack(m_scene, projector, pixelRatio, extent),
        Frame{.projector = projector, .pointCount = count, .thinned = count < m_scene.visibleCount()},
        pixelRatio);
    renderer().begin(m_camera, (m_camera.size * pixelRatio).expandedTo({1, 1}));
}

bool CloudLayer::drawBatch()
{
    const auto left = std::span(m_job->stack.order()).subspan(m_job->done);
    const auto batch = left.first(std::min<std::size_t>(left.size(), Scene::sampleLimit));
    if (!batch.empty())
        renderer().draw(m_job->stack.markers(batch));
    m_job->done += batch.size();
    return batch.size() == left.size();
}

Frame CloudLayer::complete()
{
    while (!drawBatch()) {
    }
    Frame result = std::move(m_job->frame);
    result.image = renderer().finish();
    result.image.setDevicePixelRatio(m_job->pixelRatio);
    if (!result.thinned && m_job->stack.order().size() <= Frame::closeLimit)
        result.closePoints = m_job->stack.order();
    m_job.reset();
    return result;
}

void CloudLayer::publish()
{
    m_frame = complete();
    ++m_framesDrawn;
    m_current = true;
    m_interrupted = false;
    // A slow frame is no sign that the user has stopped.
    if (isMoving())
        m_rest.start();
    m_hooks.frameChanged();
    schedule();
}

} // namespace latentlens::space
