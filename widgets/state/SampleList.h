#pragma once

#include "core/diagnosis/Problem.h"
#include "widgets/state/JobChannel.h"
#include "widgets/state/Snapshot.h"

#include <QAbstractTableModel>

namespace latentlens {

class ImageStore;
class Marks;
class Selection;

/// The rows of the gallery and the table: the selection, or with none all that is visible, in one order.
class SampleList : public QAbstractTableModel
{
    Q_OBJECT

public:
    /// The scores take one column each, in the order of sampleScores(), and the metadata follows.
    enum Column { KeyColumn, SetColumn, LabelColumn, PredictionColumn, TagsColumn, FirstScoreColumn };
    enum Role {
        ThumbnailRole = Qt::UserRole,
        CaptionRole,
        ClassRole,
        IsErrorRole,
        IsTaggedRole,
        PartnerRole,
        IsRelabelledRole
    };

    struct Order
    {
        int column = FirstScoreColumn;
        Qt::SortOrder direction = Qt::DescendingOrder;

        bool operator==(const Order &) const = default;
    };

    SampleList(const Selection &selection, const Marks &marks, ImageStore &images);

    /// Every point, for use on any thread. Undefined scores come last either way.
    static std::vector<int> sortedPoints(const Snapshot &snapshot, Order order);
    /// The likeliest failures first.
    static Order orderByScore(std::string_view name);

    void setSnapshot(const SnapshotPointer &snapshot, Order order, std::vector<int> sorted);
    Order order() const { return m_order; }
    /// By a score so, and by any other column ascending.
    Order orderBy(const std::string &name) const;
    /// As in the snapshot's columns. Empty for one that is not among them.
    std::string columnName(int column) const;
    /// The score that the list is sorted by, or null.
    const SampleScore *orderScore() const;
    /// Sorts in the background.
    void setOrder(Order order);
    /// A problem's samples come in its own order, until another is chosen.
    bool followsProblem() const;
    /// The training sample of which a listed one is a copy, or -1.
    int partnerOf(int point) const;

    const std::vector<int> &points() const { return m_points; }
    int rowOf(int point) const;
    /// Plain text in a few lines, for tooltips.
    QString describe(int point) const;
    JobChannel &sorter() { return m_sorter; }

    int rowCount(const QModelIndex &parent = {}) const override;
    int columnCount(const QModelIndex &parent = {}) const override;
    QVariant data(const QModelIndex &index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

signals:
    void orderChanged();

private:
    void startSorting(Order order);
    void relist();
    void redraw(const std::vector<int> &points);
    QString text(int point, int column) const;

    const Selection &m_selection;
    const Marks &m_marks;
    ImageStore &m_images;
    SnapshotPointer m_snapshot;
    Order m_order;
    Order m_wantedOrder;
    std::vector<int> m_sorted;
    std::vector<int> m_points;
    std::weak_ptr<const Problem> m_resorted;
    JobChannel m_sorter;
};

} // namespace latentlens
