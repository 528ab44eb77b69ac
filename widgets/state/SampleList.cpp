#include "widgets/state/SampleList.h"

#include "core/base/Text.h"
#include "core/metrics/algebra/ClassRows.h"
#include "widgets/state/ImageStore.h"
#include "widgets/state/Marks.h"
#include "widgets/state/Selection.h"
#include "widgets/state/Strings.h"

#include <algorithm>

namespace latentlens {
namespace {

int firstMetadataColumn()
{
    return SampleList::FirstScoreColumn + int(sampleScores().size());
}

std::string nameOfColumn(const Snapshot *snapshot, int column)
{
    if (const int place = column - firstMetadataColumn(); place >= 0)
        return snapshot && place < std::ssize(snapshot->metadata()) ? snapshot->metadata()[place].name : "";
    if (column >= SampleList::FirstScoreColumn)
        return sampleScores()[column - SampleList::FirstScoreColumn].name;
    return column == SampleList::LabelColumn        ? "label"
           : column == SampleList::PredictionColumn ? "prediction"
                                                    : "";
}

} // namespace

SampleList::SampleList(const Selection &selection, const Marks &marks, ImageStore &images)
    : m_selection(selection)
    , m_marks(marks)
    , m_images(images)
{
    connect(&selection, &Selection::changed, this, &SampleList::relist);
    connect(&marks, &Marks::changed, this, &SampleList::redraw);
}

std::vector<int> SampleList::sortedPoints(const Snapshot &snapshot, Order order)
{
    const TestFirst first = order.direction == Qt::DescendingOrder ? TestFirst::Highest : TestFirst::Lowest;
    if (const std::string name = nameOfColumn(&snapshot, order.column); !name.empty())
        return testOrder(snapshot.pointNumbers(name), first);
    std::vector points = firstRows(snapshot.size());
    if (first == TestFirst::Highest)
        std::ranges::reverse(points);
    return points;
}

SampleList::Order SampleList::orderByScore(std::string_view name)
{
    const SampleScore &score = sampleScore(name);
    return {FirstScoreColumn + int(&score - sampleScores().data()),
            score.first == TestFirst::Highest ? Qt::DescendingOrder : Qt::AscendingOrder};
}

SampleList::Order SampleList::orderBy(const std::string &name) const
{
    int column = LabelColumn;
    while (column + 1 < columnCount() && columnName(column) != name)
        ++column;
    return findSampleScore(name) ? orderByScore(name) : Order{column, Qt::AscendingOrder};
}

std::string SampleList::columnName(int column) const
{
    return nameOfColumn(m_snapshot.get(), column);
}

const SampleScore *SampleList::orderScore() const
{
    return followsProblem() ? nullptr : findSampleScore(columnName(m_order.column));
}

void SampleList::setSnapshot(const SnapshotPointer &snapshot, Order order, std::vector<int> sorted)
{
    m_sorter.abandon();
    const bool samePoints = m_snapshot && snapshot && snapshot->hasSamePoints(*m_snapshot);
    if (!samePoints) {
        beginResetModel();
        m_points.clear();
    }
    m_snapshot = snapshot;
    m_order = order;
    m_sorted = std::move(sorted);
    if (!samePoints)
        endResetModel();
    relist();
    redraw({});
    startSorting(std::exchange(m_wantedOrder, order));
}

bool SampleList::followsProblem() const
{
    return m_selection.problem() && m_selection.problem() != m_resorted.lock();
}

int SampleList::partnerOf(int point) const
{
    const Problem *problem = m_selection.problem().get();
    if (!problem || !problem->pairsRows)
        return -1;
    const auto found = std::ranges::find(problem->rows, point - m_snapshot->firstPoint(problem->set));
    return found == problem->rows.end() ? -1 : problem->trainingRows[found - problem->rows.begin()];
}

void SampleList::setOrder(Order order)
{
    if (followsProblem()) {
        m_resorted = m_selection.problem();
        relist();
        emit orderChanged();
    }
    startSorting(order);
}

void SampleList::startSorting(Order order)
{
    if (std::exchange(m_wantedOrder, order) == order || !m_snapshot)
        return;
    m_sorter.replace(tr("Sorting"), [this, order, snapshot = m_snapshot](Context &) {
        return [this, order, sorted = sortedPoints(*snapshot, order)] {
            m_order = order;
            m_sorted = sorted;
            relist();
            emit orderChanged();
        };
    });
}

void SampleList::relist()
{
    const Selection::Mask &mask = m_selection.isActive() ? m_selection.selected() : m_selection.visible();
    std::vector<int> points;
    const bool isProblem = followsProblem();
    const int first = isProblem ? m_snapshot->firstPoint(m_selection.problem()->set) : 0;
    for (const int place : isProblem ? m_selection.problem()->rows : m_sorted) {
        if (mask[first + place])
            points.push_back(first + place);
    }
    if (points == m_points)
        return;
    // A single row that leaves is removed as such, so that the views keep their place.
    const auto [stays, leaves] = std::ranges::mismatch(points, m_points);
    if (points.size() + 1 == m_points.size() && std::equal(stays, points.end(), leaves + 1)) {
        const int row = int(stays - points.begin());
        beginRemoveRows({}, row, row);
        m_points = std::move(points);
        return endRemoveRows();
    }
    beginResetModel();
    m_points = std::move(points);
    endResetModel();
}

void SampleList::redraw(const std::vector<int> &points)
{
    const auto announce = [&](int first, int last) {
        if (first >= 0 && first <= last)
            emit dataChanged(index(first, 0), index(last, columnCount() - 1));
    };
    if (points.empty() || points.size() > 32)
        return announce(0, rowCount() - 1);
    for (const int point : points)
        announce(rowOf(point), rowOf(point));
}

int SampleList::rowOf(int point) const
{
    const auto found = std::ranges::find(m_points, point);
    return found == m_points.end() ? -1 : int(found - m_points.begin());
}

int SampleList::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : int(m_points.size());
}

int SampleList::columnCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : firstMetadataColumn() + int(m_snapshot ? m_snapshot->metadata().size() : 0);
}

QString SampleList::text(int point, int column) const
{
    const SampleRef sample = m_snapshot->sampleOf(point);
    const SampleTable &table = m_snapshot->tableOf(sample);
    switch (column) {
    case KeyColumn:
        return qs(table.keys[sample.row]);
    case SetColumn:
        return qs(m_snapshot->study.sets[sample.set].name);
    case TagsColumn:
        return m_marks.tagsOf(point).join(", ");
    default:
        const SampleColumn *values = m_snapshot->column(columnName(column));
        return qs(values && values->numbers.empty()
                      ? values->text(point)
                      : formatValue(values ? values->numbers[point] : undefined, ValueFormat::Number));
    }
}

QString SampleList::describe(int point) const
{
    const SampleRef sample = m_snapshot->sampleOf(point);
    const QString label = text(point, LabelColumn);
    QStringList lines{label.isEmpty() ? tr("No label") : label};
    if (const QString prediction = text(point, PredictionColumn);
        !prediction.isEmpty() && prediction != label)
        lines << tr("predicted %1").arg(prediction);
    lines << QString("%1: %2").arg(qs(m_snapshot->study.sets[sample.set].name), text(point, KeyColumn));
    const int column = std::max<int>(m_order.column, FirstScoreColumn);
    lines << QString("%1 %2").arg(headerData(column, Qt::Horizontal, Qt::DisplayRole).toString(),
                                  text(point, column))
          << text(point, TagsColumn) << m_images.problem(point);
    lines.removeAll(QString());
    return lines.join('\n');
}

QVariant SampleList::data(const QModelIndex &index, int role) const
{
    if (!index.isValid())
        return {};
    const int point = m_points[index.row()];
    const SampleRef sample = m_snapshot->sampleOf(point);
    switch (role) {
    case Qt::DisplayRole:
        return text(point, index.column());
    case Qt::ToolTipRole:
        return plainToolTip(describe(point));
    case Qt::TextAlignmentRole:
        return int(Qt::AlignVCenter |
                   (index.column() >= FirstScoreColumn && index.column() < firstMetadataColumn()
                        ? Qt::AlignRight
                        : Qt::AlignLeft));
    case ThumbnailRole:
        return m_images.thumbnail(point);
    case CaptionRole:
        return text(point, m_snapshot->tableOf(sample).predictions.empty() ? LabelColumn : PredictionColumn);
    case PartnerRole:
        return partnerOf(point) < 0 ? QImage() : m_images.thumbnail(partnerOf(point));
    case IsRelabelledRole:
        return m_snapshot->tableOf(sample).sourceLabels.contains(sample.row);
    case ClassRole:
        return m_snapshot->tableOf(sample).labels[sample.row];
    case IsErrorRole:
        return m_snapshot->tableOf(sample).isMisclassified(sample.row);
    case IsTaggedRole:
        return !m_marks.tagsOf(point).isEmpty();
    default:
        return {};
    }
}

QVariant SampleList::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    const SampleScore *score = findSampleScore(columnName(section));
    if (role == Qt::ToolTipRole && score)
        return QString(score->meaning);
    // At the right edge, a title would run under the sorting arrow.
    if (role == Qt::TextAlignmentRole)
        return int(Qt::AlignVCenter | (score ? Qt::AlignHCenter : Qt::AlignLeft));
    if (role != Qt::DisplayRole)
        return {};
    if (section >= FirstScoreColumn)
        return qs(score ? score->title : columnName(section));
    return QStringList{tr("Sample"), tr("Set"), tr("Label"), tr("Prediction"), tr("Tags")}.at(section);
}

} // namespace latentlens
