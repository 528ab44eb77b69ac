#include "widgets/common/Theme.h"
#include "widgets/space/Picking.h"
#include "widgets/space/SpaceViewPrivate.h"

namespace latentlens {

using namespace space;

SpaceView::Private::Private(SpaceView &owner)
    : view(owner)
    , layer(scene, camera, {.prepare = [this] { prepare(); }, .frameChanged = [this] { frameChanged(); }})
{
    hoverTimer.setSingleShot(true);
    hoverTimer.setInterval(10);
    hoverTimer.callOnTimeout([this] { updateHover(); });
}

void SpaceView::Private::prepare()
{
    scene.update();
    const QSize size = view.size().expandedTo({1, 1});
    const bool flat = view.dimensions() == 2;
    needsFraming |= flat != camera.flat || (size != camera.size && !userMoved);
    camera.size = size;
    camera.flat = flat;
    if (!needsFraming || scene.visibleCount() == 0)
        return;
    needsFraming = false;
    Camera home = camera;
    bounds = frame(home, scene.cloud(), scene.sample(), 1);
    homeHalfHeight = home.halfHeight;
    if (!userMoved)
        camera = home;
}

void SpaceView::Private::overlaysChanged()
{
    // Otherwise they come with the next frame, and never lie over a cloud that they do not belong to.
    if (!layer.isCurrent())
        return;
    composed = {};
    view.update();
}

void SpaceView::Private::frameChanged()
{
    updateThumbnails();
    overlaysChanged();
    if (pointer && !layer.isMoving())
        hoverTimer.start();
}

void SpaceView::Private::updateThumbnails()
{
    constexpr std::size_t crowd = 3000;
    const Frame &shown = layer.frame();
    const double closeZoom = shown.closePoints.size() > crowd ? 5 : 2;
    if (!thumbnailsShown || !thumbnailSource || homeHalfHeight < closeZoom * camera.halfHeight)
        return thumbnails.clear();
    if (!layer.isCurrent())
        return;
    if (shown.thinned || layer.isMoving())
        return thumbnails.follow(scene, shown.projector);
    thumbnails.choose(shown.closePoints, scene, shown.projector);
    thumbnails.fetch(thumbnailSource);
}

SpaceView::SpaceView(QWidget *parent)
    : QWidget(parent)
    , m_private(std::make_unique<Private>(*this))
{
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setContextMenuPolicy(Qt::PreventContextMenu);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setMinimumSize(160, 120);
    setAccessibleName("Latent space");
    connect(&Theme::instance(), &Theme::changed, this, [this] { m_private->layer.invalidate(); });
}

SpaceView::~SpaceView() = default;

void SpaceView::setCloud(std::shared_ptr<const Cloud> cloud)
{
    m_private->scene.setCloud(std::move(cloud));
    m_private->needsFraming = true;
    // The same index may now be another image.
    m_private->thumbnails.clear();
    m_private->layer.invalidate();
    m_private->setHovered(-1);
}

void SpaceView::setVisibleMask(PointMask visible)
{
    m_private->scene.setVisible(std::move(visible));
    m_private->layer.invalidate();
}

void SpaceView::setSelectionMask(PointMask selected)
{
    m_private->scene.setSelected(std::move(selected));
    m_private->layer.invalidate();
}

void SpaceView::setCurrentPoint(int point)
{
    m_private->current = point;
    update();
}

void SpaceView::setColourBy(ColourBy colourBy)
{
    if (std::exchange(m_private->scene.looks.colourBy, colourBy) != colourBy)
        m_private->layer.invalidate();
}

void SpaceView::setClassColours(const ClassColours &colours)
{
    Looks &looks = m_private->scene.looks;
    if (std::exchange(looks.classColours, colours) == colours)
        return;
    looks.pinned.resize(colours.needsPinning() ? colours.classCount() : 0);
    for (std::size_t index = 0; index < looks.pinned.size(); ++index)
        looks.pinned[index] = colours.hasColour(int(index));
    m_private->layer.invalidate();
}

void SpaceView::setLinks(std::vector<Link> links)
{
    m_private->links = std::move(links);
    m_private->overlaysChanged();
}

void SpaceView::setGroups(GroupLooks groups)
{
    m_private->scene.looks.groups = std::move(groups);
    m_private->layer.invalidate();
}

void SpaceView::setSetNames(const QStringList &names)
{
    m_private->scene.looks.setNames = names;
    m_private->overlaysChanged();
}

void SpaceView::setScores(const std::vector<float> &scores, const QString &name)
{
    m_private->scene.looks.scores = ScoreScale::from(scores, name);
    if (m_private->scene.looks.colourBy == ColourBy::Score)
        m_private->layer.invalidate();
}

void SpaceView::setCentroids(std::vector<Centroid> centroids)
{
    m_private->scene.looks.centroids = std::move(centroids);
    m_private->overlaysChanged();
}

void SpaceView::setShellsShown(bool shown)
{
    m_private->scene.looks.shellsShown = shown;
    m_private->overlaysChanged();
}

void SpaceView::setErrorsMarked(bool marked)
{
    if (std::exchange(m_private->scene.looks.errorsMarked, marked) != marked)
        m_private->layer.invalidate();
}

void SpaceView::setThumbnailsShown(bool shown)
{
    m_private->thumbnailsShown = shown;
    m_private->frameChanged();
}

void SpaceView::setBoundaryShown(bool shown)
{
    m_private->scene.looks.boundaryShown = shown;
    m_private->overlaysChanged();
}

void SpaceView::setCaption(const QString &caption)
{
    m_private->caption = caption;
    setAccessibleDescription(caption);
    m_private->overlaysChanged();
}

void SpaceView::setThumbnailSource(ThumbnailSource source)
{
    m_private->thumbnailSource = std::move(source);
    m_private->thumbnails.clear();
    m_private->frameChanged();
}

void SpaceView::setDescriber(Describer describer)
{
    m_private->describer = std::move(describer);
    update();
}

void SpaceView::setDimensions(int dimensions)
{
    if (std::exchange(m_private->dimensions, dimensions) != dimensions)
        resetView();
}

int SpaceView::dimensions() const
{
    return m_private->dimensions == 2 || !m_private->layer.problem().isEmpty() ? 2 : 3;
}

SpaceView::Tool SpaceView::tool() const
{
    return m_private->tool;
}

QString SpaceView::fallbackReason() const
{
    const QString problem = m_private->layer.problem();
    return problem.isEmpty() ? problem : QString("Shown in 2D, because %1.").arg(problem);
}

void SpaceView::resetView()
{
    m_private->camera = {.flat = m_private->camera.flat, .size = m_private->camera.size};
    m_private->userMoved = false;
    m_private->needsFraming = true;
    m_private->layer.invalidate();
}

void SpaceView::frameSelection()
{
    m_private->prepare();
    const Scene &scene = m_private->scene;
    const std::vector<int> points = scene.selectedCount() > 0 ? sampleOfSelection(scene) : scene.sample();
    if (points.empty())
        return;
    frame(m_private->camera, scene.cloud(), points, m_private->homeHalfHeight / 10);
    m_private->userMoved = true;
    m_private->layer.invalidate();
}

void SpaceView::thumbnailsArrived()
{
    if (m_private->thumbnailSource && m_private->thumbnails.fetch(m_private->thumbnailSource))
        m_private->overlaysChanged();
    else if (m_private->hovered >= 0)
        update();
}

std::optional<QPointF> SpaceView::screenPosition(int point) const
{
    m_private->prepare();
    if (!m_private->scene.isVisible(point))
        return {};
    const ScreenPoint screen = m_private->camera.projector()(m_private->scene.cloud().positions[point]);
    return screen.isInFront() ? std::optional(screen.point()) : std::nullopt;
}

int SpaceView::pointAt(const QPointF &position) const
{
    constexpr float reach = 8;
    m_private->prepare();
    if (const int point = m_private->thumbnails.pointAt(position); m_private->scene.isVisible(point))
        return point;
    return pickPoint(m_private->scene, m_private->camera.projector(), position, reach);
}

int SpaceView::pointsDrawn() const
{
    return m_private->layer.frame().pointCount;
}

int SpaceView::framesDrawn() const
{
    return m_private->layer.framesDrawn();
}

bool SpaceView::isAtRest() const
{
    const CloudLayer &layer = m_private->layer;
    return layer.isCurrent() && !layer.isMoving() && !layer.frame().thinned;
}

void SpaceView::drawNow()
{
    m_private->layer.drawNow();
    repaint();
}

QString SpaceView::statusText() const
{
    return m_private->statusText(m_private->layer.frame());
}

QList<std::pair<int, QRectF>> SpaceView::labelPlaces() const
{
    QList<std::pair<int, QRectF>> places;
    for (const Landmark &landmark : m_private->landmarks)
        if (!landmark.label.isEmpty())
            places.emplace_back(landmark.centroid.classIndex, landmark.label);
    return places;
}

QList<std::pair<int, QRectF>> SpaceView::thumbnailPlaces() const
{
    return m_private->thumbnails.places();
}

QSize SpaceView::sizeHint() const
{
    return {800, 380};
}

} // namespace latentlens
