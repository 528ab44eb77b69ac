#include "widgets/pages/latent/SpacePanel.h"

#include "widgets/common/EmptyState.h"
#include "widgets/common/Theme.h"
#include "widgets/pages/latent/CaseLinks.h"
#include "widgets/pages/latent/ColumnBox.h"
#include "widgets/pages/latent/Exports.h"
#include "widgets/pages/latent/Linking.h"
#include "widgets/pages/latent/ProjectionBar.h"
#include "widgets/space/SpaceView.h"
#include "widgets/state/Strings.h"

#include <QAction>
#include <QActionGroup>
#include <QStackedWidget>
#include <QToolBar>

namespace latentlens {
namespace {

Position positionOf(const RowMatrix &coordinates, Eigen::Index row)
{
    const float *values = coordinates.data() + 3 * row;
    return {values[0], values[1], values[2]};
}

std::shared_ptr<const Cloud> cloudOf(const Snapshot &snapshot, const Layout &layout)
{
    auto cloud = std::make_shared<Cloud>();
    cloud->positions.resize(snapshot.size());
    for (int set = 0; set < snapshot.study.setCount(); ++set) {
        const SampleTable &table = *snapshot.study.tables[set];
        std::memcpy(&cloud->positions[snapshot.firstPoint(set)], layout.coordinates[set].data(),
                    table.size() * sizeof(Position));
        cloud->classes.append_range(table.labels);
        cloud->sets.insert(cloud->sets.end(), table.size(), std::uint8_t(std::min(set, 255)));
        for (int row = 0; row < table.size(); ++row)
            cloud->errors.push_back(table.isMisclassified(row));
    }
    return cloud;
}

/// A shell's radius is LSCD as the picture keeps it: the set's mean distance to the centroid in the layout.
std::vector<Centroid> centroidsOf(const Snapshot &snapshot, const Layout &layout, int set)
{
    const LoadedStudy &study = snapshot.study;
    const std::vector<int> &labels = study.tables[set]->labels;
    std::vector<double> sums(study.classCount());
    for (int row = 0; row < std::ssize(labels); ++row) {
        if (labels[row] == noClass)
            continue;
        const Position point = positionOf(layout.coordinates[set], row);
        const Position centre = positionOf(layout.centroids, labels[row]);
        const Position step{point[0] - centre[0], point[1] - centre[1], point[2] - centre[2]};
        sums[labels[row]] += std::sqrt(step[0] * step[0] + step[1] * step[1] + step[2] * step[2]);
    }
    std::vector<Centroid> centroids;
    for (int index = 0; index < study.classCount(); ++index) {
        const std::int64_t count = snapshot.scores.sets[set].dispersion.perClass[index].count;
        if (snapshot.scores.centroids.counts[index] > 0)
            centroids.push_back({index, qs(study.classNames[index]), positionOf(layout.centroids, index),
                                 count > 0 ? float(sums[index] / double(count)) : 0});
    }
    return centroids;
}

GroupLooks groupLooksOf(Workspace &workspace, const SampleColumn &groups)
{
    GroupLooks looks;
    std::vector<std::uint8_t> placeOfGroup;
    for (const QColor &colour : groupColours(workspace, groups)) {
        placeOfGroup.push_back(
            std::uint8_t(std::ranges::find(looks.palette, colour) - looks.palette.begin()));
        if (placeOfGroup.back() == looks.palette.size())
            looks.palette.push_back(colour);
    }
    std::vector<bool> isShown(groups.values.size());
    for (std::size_t point = 0; const int group : groups.codes) {
        looks.places.push_back(placeOfGroup[group]);
        isShown[group] = workspace.selection().visible()[point++] || isShown[group];
    }
    for (std::size_t group = 0; group < isShown.size(); ++group) {
        if (isShown[group])
            looks.keys.emplace_back(qs(groups.values[group]).simplified(),
                                    looks.palette[placeOfGroup[group]]);
    }
    return looks;
}

GroupLooks errorLooksOf(const Snapshot &snapshot)
{
    using enum Theme::Role;
    GroupLooks looks{{Theme::colour(Accent), Theme::colour(Danger), Theme::colour(Neutral)}};
    for (const auto &table : snapshot.study.tables) {
        for (int row = 0; row < table->size(); ++row)
            looks.places.push_back(table->labels[row] == noClass || table->prediction(row) == noClass
                                       ? 2
                                       : table->isMisclassified(row));
    }
    const QStringList names{SpacePanel::tr("right"), SpacePanel::tr("wrong"), SpacePanel::tr("not known")};
    for (int place = 0; place < names.size(); ++place) {
        if (std::ranges::contains(looks.places, place))
            looks.keys.emplace_back(names[place], looks.palette[place]);
    }
    return looks;
}

Selection::Combine asCombine(SpaceView::Combine combine)
{
    using enum Selection::Combine;
    return combine == SpaceView::Combine::Add        ? Add
           : combine == SpaceView::Combine::Subtract ? Subtract
                                                     : Replace;
}

} // namespace

SpacePanel::SpacePanel(Workspace &workspace)
    : m_workspace(workspace)
    , m_view(new SpaceView)
    , m_empty(new EmptyState)
    , m_stack(new QStackedWidget)
    , m_colourBy(new ColumnBox(workspace, {tr("Colour: class"), tr("Colour: set"), tr("Colour: error")},
                               tr("Colour: %1")))
    , m_pictureAction(createAction(this, "saveView", "camera", tr("Save the view as a picture…")))
{
    addTools();
    addToggles();
    auto *tools = new QToolBar;
    tools->setIconSize({18, 18});
    tools->addActions(m_viewActions);
    tools->addAction(m_pictureAction);
    for (QToolButton *button : tools->findChildren<QToolButton *>())
        button->setFocusPolicy(Qt::TabFocus);
    auto *projection = new ProjectionBar(workspace);
    m_colourBy->setMinimumContentsLength(10);
    m_colourBy->setObjectName("colourBy");
    m_colourBy->setAccessibleName(tr("Colour by"));
    column()->addLayout(row({projection, m_colourBy, nullptr, tools}));
    column()->addWidget(projection->boundaryRow());
    m_stack->addWidget(m_empty);
    m_stack->addWidget(m_view);
    column()->addWidget(m_stack, 1);

    connectView();
    connect(m_empty, &EmptyState::stepRequested, this, &SpacePanel::importRequested);
    connect(m_colourBy, &QComboBox::currentIndexChanged, this, &SpacePanel::showColours);
    connect(m_pictureAction, &QAction::triggered, this,
            [this] { askAndSavePicture(this, m_workspace, m_view->picture()); });
    connect(&workspace, &Workspace::snapshotChanged, this, &SpacePanel::showSnapshot);
    connect(&workspace.jobs(), &JobChannel::busyChanged, this, [this] {
        if (!m_workspace.snapshot())
            showSnapshot();
    });
    connect(&Theme::instance(), &Theme::changed, this, &SpacePanel::showColours);
    connect(&workspace, &Workspace::layoutChanged, this, &SpacePanel::showCloud);
    Selection &selection = workspace.selection();
    connect(&selection, &Selection::filterChanged, this, &SpacePanel::showFilter);
    connect(&selection, &Selection::changed, this,
            [this, &selection] { m_view->setSelectionMask(selection.selected()); });
    connect(&selection, &Selection::currentChanged, this,
            [this, &selection] { m_view->setCurrentPoint(selection.current()); });
    connect(&selection, &Selection::focusChanged, this,
            [this] { m_view->setClassColours(classColoursOf(m_workspace)); });
    connect(&selection, &Selection::focusSetChanged, this, &SpacePanel::showCentroids);
    showSnapshot();
}

bool SpacePanel::isSettled() const
{
    return !m_links->isBusy() && (!m_view->isVisible() || m_view->isAtRest());
}

void SpacePanel::addTools()
{
    auto *group = new QActionGroup(this);
    const std::array<std::tuple<SpaceView::Tool, QString, QString, Qt::Key>, 3> tools{
        {{SpaceView::Tool::Orbit, "orbit", tr("Orbit"), Qt::Key_O},
         {SpaceView::Tool::Lasso, "lasso", tr("Lasso: Shift adds, Ctrl subtracts"), Qt::Key_L},
         {SpaceView::Tool::Box, "box", tr("Box: Shift adds, Ctrl subtracts"), Qt::Key_B}}};
    for (const auto &[tool, name, text, key] : tools) {
        QAction *action = group->addAction(addToggle(name, text, key, tool == SpaceView::Tool::Orbit));
        connect(action, &QAction::triggered, this, [this, tool] { m_view->setTool(tool); });
    }
    QAction *frame = createAction(this, "frame", "frame", tr("Frame the selection"), Qt::Key_F);
    QAction *reset = createAction(this, "resetView", "reset-view", tr("Reset the view"), Qt::Key_R);
    connect(frame, &QAction::triggered, m_view, &SpaceView::frameSelection);
    connect(reset, &QAction::triggered, m_view, &SpaceView::resetView);
    m_viewActions << separator(this) << frame << reset << separator(this);
}

QAction *SpacePanel::addToggle(const QString &name, const QString &text, const QKeySequence &key, bool on)
{
    QAction *action = createAction(this, name, name, text, key);
    action->setCheckable(true);
    action->setChecked(on);
    m_viewActions << action;
    return action;
}

void SpacePanel::addToggles()
{
    m_isolate = addToggle("isolate", tr("Isolate the class in focus"), Qt::Key_I, false);
    m_onlyErrors = addToggle("filter", tr("Show misclassified samples only"), Qt::Key_E, false);
    connect(m_isolate, &QAction::triggered, this, &SpacePanel::isolate);
    connect(m_onlyErrors, &QAction::triggered, this, [this](bool on) {
        m_workspace.selection().changeFilter([on](Filter &filter) { filter.onlyErrors = on; });
    });
    connect(addToggle("errors", tr("Mark errors with crosses"), Qt::Key_X, true), &QAction::toggled, m_view,
            &SpaceView::setErrorsMarked);
    connect(addToggle("shell", tr("Dispersion shells of the set in focus"), Qt::Key_D, false),
            &QAction::toggled, m_view, &SpaceView::setShellsShown);
    connect(addToggle("thumbnails", tr("Thumbnails when close"), Qt::Key_P, true), &QAction::toggled, m_view,
            &SpaceView::setThumbnailsShown);
    m_links =
        new CaseLinks(m_workspace, *m_view,
                      *addToggle("links", tr("Lines from originals to their corner cases"), Qt::Key_C, true));
}

void SpacePanel::isolate(bool on)
{
    Selection &selection = m_workspace.selection();
    const SnapshotPointer snapshot = m_workspace.snapshot();
    if (on && (!snapshot || selection.focusClass() == noClass)) {
        m_isolate->setChecked(false);
        emit m_workspace.announced(tr("Choose a class first: click its bar or its name."));
        return;
    }
    selection.changeFilter([&](Filter &filter) {
        filter.onlyClass =
            on ? std::optional(snapshot->study.classNames[selection.focusClass()]) : std::nullopt;
    });
}

void SpacePanel::connectView()
{
    Selection &selection = m_workspace.selection();
    m_view->setThumbnailSource([this](int point) { return m_workspace.images().thumbnail(point); });
    m_view->setDescriber([this](int point) { return m_workspace.list().describe(point); });
    connect(&m_workspace.images(), &ImageStore::arrived, m_view, &SpaceView::thumbnailsArrived);
    connect(m_view, &SpaceView::pointClicked, this, [&selection](int point, SpaceView::Combine combine) {
        if (combine == SpaceView::Combine::Replace && point < 0)
            selection.clear();
        else if (combine != SpaceView::Combine::Replace && point >= 0)
            selection.select(std::span(&point, 1), {}, asCombine(combine));
        if (point >= 0)
            selection.setCurrent(point);
    });
    connect(m_view, &SpaceView::pointsEnclosed, this,
            [&selection](const std::vector<int> &points, SpaceView::Combine combine) {
                selection.select(points, {}, asCombine(combine));
            });
    connect(m_view, &SpaceView::centroidClicked, this,
            [this, &selection](int classIndex, SpaceView::Combine combine) {
                if (combine == SpaceView::Combine::Replace)
                    return showClass(m_workspace, classIndex, -1);
                selection.selectRows(
                    -1, [&](const SampleTable &table, int row) { return table.labels[row] == classIndex; },
                    {}, asCombine(combine));
            });
}

void SpacePanel::showSnapshot()
{
    const SnapshotPointer snapshot = m_workspace.snapshot();
    m_stack->setCurrentIndex(snapshot ? 1 : 0);
    m_pictureAction->setEnabled(snapshot != nullptr);
    const bool isWaiting = m_workspace.busyChannel() && !m_workspace.project();
    m_empty->setMessage(isWaiting || m_workspace.jobs().isBusy()
                            ? tr("The latent space fills in here as the vectors arrive.")
                            : tr("The latent space will show here. This project has no finished data set."),
                        isWaiting || m_workspace.jobs().isBusy() ? QString()
                                                                 : tr("Choose a model and data…"));
    if (!snapshot) {
        m_shownLayout.reset();
        m_view->setCloud(std::make_shared<Cloud>());
        return m_view->resetView();
    }
    QStringList names;
    for (const StudySet &set : snapshot->study.sets)
        names << qs(set.name);
    m_view->setSetNames(names);
    if (m_shownLayout != m_workspace.layout()) {
        showCloud();
        showFilter();
        m_view->setSelectionMask(m_workspace.selection().selected());
        m_view->setCurrentPoint(m_workspace.selection().current());
    }
    m_view->setClassColours(classColoursOf(m_workspace));
    showColours();
}

void SpacePanel::showCloud()
{
    const std::shared_ptr layout = m_workspace.layout();
    const std::shared_ptr before = std::exchange(m_shownLayout, layout);
    if (before == layout)
        return;
    const Snapshot &snapshot = *m_workspace.snapshot();
    m_view->setDimensions(layout->request.dimensions);
    m_view->setBoundaryShown(layout->request.method == LayoutRequest::Method::Boundary);
    m_view->setCloud(cloudOf(snapshot, *layout));
    showCentroids();
    m_view->setCaption(tr("%1%2. Scores use the %3 space (%4D).")
                           .arg(snapshot.isPartial ? tr("Provisional ") : QString(), qs(layout->description),
                                layout->request.ofFeatures ? tr("latent") : tr("full"),
                                QString::number(snapshot.study.training().vectors.cols())));
    if (!before || before->request != layout->request)
        m_view->resetView();
}

void SpacePanel::showCentroids()
{
    m_view->setCentroids(
        centroidsOf(*m_workspace.snapshot(), *m_workspace.layout(), m_workspace.selection().focusSet()));
}

void SpacePanel::showColours()
{
    const std::string name = m_colourBy->column();
    const SnapshotPointer snapshot = m_workspace.snapshot();
    if (snapshot && m_colourBy->currentIndex() == 2) {
        m_view->setGroups(errorLooksOf(*snapshot));
        return m_view->setColourBy(ColourBy::Group);
    }
    if (name.empty() || !snapshot)
        return m_view->setColourBy(m_colourBy->currentIndex() == 1 ? ColourBy::Set : ColourBy::Class);
    const SampleScore *score = findSampleScore(name);
    const SampleColumn *values = snapshot->column(name);
    // Numbers that only ranges would group get a scale.
    const bool isShaded =
        score || !values ||
        (values->isNumeric() && snapshot->groups(name)->groups.values.size() < values->values.size()) ||
        !values->numbers.empty();
    if (isShaded)
        m_view->setScores(snapshot->pointNumbers(name), qs(score ? score->title : name));
    else
        m_view->setGroups(groupLooksOf(m_workspace, snapshot->groups(name)->groups));
    m_view->setColourBy(isShaded ? ColourBy::Score : ColourBy::Group);
}

void SpacePanel::showFilter()
{
    const Selection &selection = m_workspace.selection();
    m_view->setVisibleMask(selection.visible());
    m_isolate->setChecked(selection.filter().onlyClass.has_value());
    m_onlyErrors->setChecked(selection.filter().onlyErrors);
    // The legend lists the groups that show.
    if (!findSampleScore(m_colourBy->column()))
        showColours();
}

} // namespace latentlens
