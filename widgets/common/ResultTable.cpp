#include "widgets/common/ResultTable.h"

#include "widgets/state/Strings.h"

#include <QHeaderView>
#include <QScrollBar>

namespace latentlens {

class ResultTable::Model : public QAbstractTableModel
{
public:
    using QAbstractTableModel::QAbstractTableModel;

    void setTable(Table table)
    {
        beginResetModel();
        m_table = std::move(table);
        endResetModel();
    }

    int rowCount(const QModelIndex &parent) const override
    {
        return parent.isValid() ? 0 : int(m_table.rows.size());
    }
    int columnCount(const QModelIndex &parent) const override
    {
        return parent.isValid() ? 0 : int(m_table.columns.size());
    }

    QVariant data(const QModelIndex &index, int role) const override
    {
        if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::ToolTipRole))
            return role == Qt::TextAlignmentRole ? headerData(index.column(), Qt::Horizontal, role)
                                                 : QVariant();
        const QString text = qs(
            formatValue(m_table.rows[index.row()][index.column()], m_table.columns[index.column()].format));
        return role == Qt::DisplayRole ? text : plainToolTip(text);
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override
    {
        if (orientation != Qt::Horizontal || section < 0 || section >= columnCount({}))
            return {};
        const Table::Column &column = m_table.columns[section];
        if (role == Qt::TextAlignmentRole)
            return int(Qt::AlignVCenter |
                       (column.format == ValueFormat::Text ? Qt::AlignLeft : Qt::AlignRight));
        return role == Qt::DisplayRole ? qs(column.title) : QVariant();
    }

private:
    Table m_table;
};

void styleTable(QTableView &view)
{
    view.setFrameShape(QFrame::NoFrame);
    view.setShowGrid(false);
    view.setWordWrap(false);
    view.setTabKeyNavigation(false);
    view.setSelectionBehavior(QAbstractItemView::SelectRows);
    view.setSelectionMode(QAbstractItemView::SingleSelection);
    view.setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    view.verticalHeader()->hide();
    view.verticalHeader()->setDefaultSectionSize(view.fontMetrics().height() + 8);
    view.horizontalHeader()->setHighlightSections(false);
    view.horizontalHeader()->setResizeContentsPrecision(50);
}

ResultTable::ResultTable()
    : m_model(new Model(this))
{
    setModel(m_model);
    styleTable(*this);
    setTextElideMode(Qt::ElideMiddle);
}

void ResultTable::setTable(Table table)
{
    m_model->setTable(std::move(table));
    ensurePolished();
    resizeColumnsToContents();
    // One long name must not push the figures out of sight.
    setColumnWidth(0, std::min(columnWidth(0), 170));
}

void ResultTable::fitHeight(int mostRows)
{
    setFixedHeight(horizontalHeader()->sizeHint().height() + horizontalScrollBar()->sizeHint().height() + 4 +
                   std::min(mostRows, m_model->rowCount({})) * verticalHeader()->defaultSectionSize());
}

} // namespace latentlens
