#include "widgets/pages/latent/FigureTabs.h"

#include "core/metrics/Summaries.h"
#include "widgets/pages/latent/Linking.h"
#include "widgets/state/Strings.h"

namespace latentlens {
namespace {

constexpr int mostMatrixClasses = 4000;

/// Of one class, or of all for noClass.
std::vector<float> distancesOf(const Snapshot &snapshot, int set, int classIndex)
{
    const std::span all = snapshot.scores.sets[set].values("distance");
    std::vector<float> distances;
    for (std::size_t row = 0; row < all.size(); ++row) {
        if (classIndex == noClass || snapshot.study.tables[set]->labels[row] == classIndex)
            distances.push_back(all[row]);
    }
    return distances;
}

HeatMapData squareOf(const LoadedStudy &study)
{
    HeatMapData data;
    for (const std::string &name : study.classNames)
        data.rows << qs(name);
    data.columns = data.rows;
    data.values.resize(study.classNames.size() * study.classNames.size());
    return data;
}

HeatMapData confusionOf(const Snapshot &snapshot, int set)
{
    const SampleTable &table = *snapshot.study.tables[set];
    HeatMapData data = squareOf(snapshot.study);
    data.rowTitle = MatrixTab::tr("True");
    data.columnTitle = MatrixTab::tr("Predicted");
    data.valueTitle = MatrixTab::tr("Samples of %1").arg(qs(snapshot.study.sets[set].name));
    data.logarithmic = true;
    for (const ConfusionCell &cell : confusionMatrix(table.labels, table.predictions))
        data.values[cell.label * data.rows.size() + cell.prediction] = float(cell.count);
    return data;
}

HeatMapData centroidDistancesOf(const Snapshot &snapshot)
{
    HeatMapData data = squareOf(snapshot.study);
    data.rowTitle = data.columnTitle = MatrixTab::tr("Centroid");
    data.valueTitle = MatrixTab::tr("Distance");
    const RowMatrix distances = distancesBetweenCentroids(snapshot.scores.centroids);
    std::copy_n(distances.data(), distances.size(), data.values.begin());
    return data;
}

} // namespace

DistanceTab::DistanceTab(Workspace &workspace)
    : m_workspace(workspace)
{
    setEmptyText(tr("There are no distances to show for this class."));
    whenShownDataChanges(workspace, this, [this] { fill(); });
    connect(this, &Histogram::rangeChosen, this, &DistanceTab::selectRange);
}

void DistanceTab::showEvent(QShowEvent *)
{
    fill();
}

void DistanceTab::fill()
{
    const SnapshotPointer snapshot = m_workspace.snapshot();
    if (!snapshot || !isVisible())
        return setData({});
    const int classIndex = m_workspace.selection().focusClass();
    const std::array sets{0, m_workspace.selection().focusSet()};
    const std::array values{distancesOf(*snapshot, 0, classIndex),
                            distancesOf(*snapshot, sets[1], classIndex)};
    const HistogramBins bins = sharedBins(std::array<std::span<const float>, 2>{values[0], values[1]});
    HistogramData data{classIndex == noClass ? tr("All classes") : classNameOf(m_workspace, classIndex),
                       tr("Distance to the centroid")};
    for (int edge = 0; edge <= bins.count && bins.count > 0; ++edge)
        data.edges.push_back(bins.edge(edge));
    for (int series = 0; series < (sets[1] > 0 ? 2 : 1); ++series) {
        const std::vector counts = bins.tally(values[series]);
        data.series[series] = {setNameOf(m_workspace, sets[series]),
                               dataSetColour(sets[series]),
                               {counts.begin(), counts.end()}};
    }
    m_lastEdge = data.edges.empty() ? 0 : data.edges.back();
    setData(std::move(data));
}

void DistanceTab::selectRange(double from, double to)
{
    const Selection &selection = m_workspace.selection();
    const Snapshot &snapshot = *m_workspace.snapshot();
    const int classIndex = selection.focusClass();
    const std::span distances = snapshot.scores.sets[selection.focusSet()].values("distance");
    const std::vector<int> &labels = snapshot.study.tables[selection.focusSet()]->labels;
    std::vector<int> rows;
    for (int row = 0; row < std::ssize(distances); ++row) {
        const bool inRange = distances[row] >= from && (distances[row] < to || to >= m_lastEdge);
        if (inRange && (classIndex == noClass || labels[row] == classIndex))
            rows.push_back(row);
    }
    showRows(
        m_workspace, rows,
        tr("%1 at %2 to %3")
            .arg(setNameOf(m_workspace, selection.focusSet()), QString::number(from), QString::number(to)));
}

MatrixTab::MatrixTab(Workspace &workspace, Content content)
    : m_workspace(workspace)
    , m_content(content)
{
    setObjectName(content == Content::Confusion ? "confusion" : "centroidDistances");
    connect(&workspace, &Workspace::snapshotChanged, this, &MatrixTab::fill);
    connect(&workspace.selection(), &Selection::focusSetChanged, this, &MatrixTab::fill);
    connect(this, &HeatMap::cellClicked, this, &MatrixTab::selectCell);
}

void MatrixTab::showEvent(QShowEvent *)
{
    fill();
}

void MatrixTab::fill()
{
    m_filler.abandon();
    const SnapshotPointer snapshot = m_workspace.snapshot();
    const int set = m_workspace.selection().focusSet();
    const bool tooMany = snapshot && snapshot->study.classCount() > mostMatrixClasses;
    const bool lacksPredictions =
        snapshot && m_content == Content::Confusion && snapshot->study.tables[set]->predictions.empty();
    setEmptyText(tooMany            ? tr("The matrix is drawn for up to %1 classes.").arg(mostMatrixClasses)
                 : lacksPredictions ? tr("This set has no predictions.")
                                    : QString());
    if (!snapshot || tooMany || lacksPredictions || !isVisible())
        return setData({});
    m_filler.replace({}, [this, snapshot, set](Context &) {
        return [this, data = m_content == Content::Confusion
                                 ? confusionOf(*snapshot, set)
                                 : centroidDistancesOf(*snapshot)] { setData(data); };
    });
}

void MatrixTab::selectCell(int row, int column)
{
    if (!m_workspace.snapshot() || std::max(row, column) >= m_workspace.snapshot()->study.classCount())
        return;
    Selection &selection = m_workspace.selection();
    const bool isConfusion = m_content == Content::Confusion;
    const auto inCell = [&](const SampleTable &table, int sample) {
        const int label = table.labels[sample];
        return isConfusion ? label == row && table.prediction(sample) == column
                           : label == row || label == column;
    };
    setHighlighted(row, column);
    selection.setFocus(row, selection.focusSet());
    selection.selectRows(selection.focusSet(), inCell,
                         (isConfusion ? tr("%1 taken for %2") : tr("%1 and %2"))
                             .arg(classNameOf(m_workspace, row), classNameOf(m_workspace, column)));
    inspectFirst(m_workspace);
}

} // namespace latentlens
