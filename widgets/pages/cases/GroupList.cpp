#include "widgets/pages/cases/GroupList.h"

#include "core/base/Text.h"
#include "core/fuzzing/review/Audit.h"
#include "widgets/pages/cases/VerdictLooks.h"
#include "widgets/state/Strings.h"

#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStyledItemDelegate>

namespace latentlens {

class GroupList::Rows : public QAbstractListModel
{
public:
    Rows(OpenCampaign &campaign, CaseList &list, QObject *parent)
        : QAbstractListModel(parent)
        , m_campaign(campaign)
        , m_list(list)
    {
    }

    void follow()
    {
        const int count = m_campaign.data() ? int(m_list.groups().size()) + 1 : 0;
        if (count == m_count)
            return;
        beginResetModel();
        m_count = count;
        endResetModel();
    }

    bool holds(int row) const { return m_campaign.data() && row >= 0 && row <= std::ssize(m_list.groups()); }

    VerdictTally tally(int row) const
    {
        return tallyVerdicts(m_campaign.judged().judgements,
                             row == 0 ? m_list.matching() : m_list.groups()[row - 1].cases);
    }

    int rowCount(const QModelIndex &parent) const override { return parent.isValid() ? 0 : m_count; }

    QVariant data(const QModelIndex &index, int role) const override
    {
        const int row = index.row();
        if (!holds(row) || (role != Qt::DisplayRole && role != Qt::ToolTipRole))
            return {};
        const QString title =
            row == 0
                ? GroupList::tr("All groups")
                : qs(groupTitle(*m_campaign.data(), m_list.query().grouping, m_list.groups()[row - 1].key));
        if (role == Qt::DisplayRole)
            return title;
        QStringList lines{title};
        const VerdictTally counts = tally(row);
        for (int verdict = 0; verdict < std::ssize(counts.byVerdict); ++verdict)
            lines << QString("%1: %2").arg(verdictTitle(CaseVerdict(verdict)),
                                           qs(grouped(counts.byVerdict[verdict])));
        if (row > 0)
            lines << GroupList::tr("A double click keeps it as a filter.");
        return plainToolTip(lines.join('\n'));
    }

private:
    OpenCampaign &m_campaign;
    CaseList &m_list;
    int m_count = 0;
};

class GroupList::Delegate : public QStyledItemDelegate
{
public:
    explicit Delegate(Rows &rows)
        : QStyledItemDelegate(&rows)
        , m_rows(rows)
    {
    }

    QSize sizeHint(const QStyleOptionViewItem &option, const QModelIndex &) const override
    {
        return {100, option.fontMetrics.height() + 14};
    }

    void paint(QPainter *painter, const QStyleOptionViewItem &option, const QModelIndex &index) const override
    {
        using enum Theme::Role;
        if (!m_rows.holds(index.row()))
            return;
        painter->save();
        if (option.state & (QStyle::State_Selected | QStyle::State_MouseOver)) {
            painter->setRenderHint(QPainter::Antialiasing);
            painter->setPen(Qt::NoPen);
            painter->setBrush(Theme::colour(option.state & QStyle::State_Selected ? AccentSoft : Hover));
            painter->drawRoundedRect(option.rect, 4, 4);
        }
        const VerdictTally tally = m_rows.tally(index.row());
        const QRect line = option.rect.adjusted(6, 3, -6, -4);
        const QString count = qs(grouped(tally.total));
        painter->setPen(Theme::colour(Muted));
        painter->drawText(line, Qt::AlignRight, count);
        painter->setPen(Theme::colour(Text));
        const int room = line.width() - option.fontMetrics.horizontalAdvance(count) - Theme::grid;
        painter->drawText(line, Qt::AlignLeft | Qt::TextSingleLine,
                          option.fontMetrics.elidedText(index.data().toString(), Qt::ElideMiddle, room));

        QRectF bar(line.left(), line.bottom() - 2, line.width(), 3);
        painter->fillRect(bar, Theme::colour(Border));
        for (const VerdictLook &look : verdictLooks) {
            bar.setWidth(double(line.width()) * tally.of(look.verdict) / std::max(tally.total, 1));
            if (bar.width() > 0)
                painter->fillRect(bar, Theme::colour(look.colour));
            bar.moveLeft(bar.right());
        }
        painter->restore();
    }

private:
    Rows &m_rows;
};

GroupList::GroupList(OpenCampaign &campaign, CaseList &list)
    : m_list(list)
    , m_rows(new Rows(campaign, list, this))
{
    setObjectName("caseGroups");
    setAccessibleName(tr("Groups"));
    setUniformItemSizes(true);
    setMouseTracking(true);
    setAutoScroll(false);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setModel(m_rows);
    setItemDelegate(new Delegate(*m_rows));
    connect(&list, &CaseList::groupsChanged, this, &GroupList::follow);
    connect(&campaign, &OpenCampaign::reviewChanged, this, [this] { viewport()->update(); });
    connect(this, &QListView::doubleClicked, this, [this] {
        m_list.changeQuery([](CaseList::Query &query) {
            query.filter = query.whole();
            query.group.reset();
        });
    });
}

void GroupList::follow(bool isRelisted)
{
    const QScopedValueRollback following(m_isFollowing, true);
    const int scrolled = verticalScrollBar()->value();
    m_rows->follow();
    const CaseList::Query &query = m_list.query();
    const bool isShown = !query.listsAudit && (!query.group || m_list.groupIndex() >= 0);
    selectionModel()->setCurrentIndex(isShown ? m_rows->index(m_list.groupIndex() + 1) : QModelIndex(),
                                      QItemSelectionModel::ClearAndSelect);
    executeDelayedItemsLayout();
    verticalScrollBar()->setValue(scrolled);
    if (isRelisted && isShown)
        scrollTo(currentIndex());
    viewport()->update();
}

void GroupList::choose(int row)
{
    const std::optional key = row > 0 ? std::optional(m_list.groups()[row - 1].key) : std::nullopt;
    // Later, since the rows may change, and the view is still busy with the click.
    QMetaObject::invokeMethod(
        this, [this, key] { m_list.changeQuery([&](CaseList::Query &query) { query.group = key; }); },
        Qt::QueuedConnection);
}

void GroupList::currentChanged(const QModelIndex &current, const QModelIndex &previous)
{
    QListView::currentChanged(current, previous);
    if (!m_isFollowing && m_rows->holds(current.row()))
        choose(current.row());
}

void GroupList::focusInEvent(QFocusEvent *event)
{
    // A view without a current row takes its first, which is no choice of the user's.
    const QScopedValueRollback following(m_isFollowing, true);
    const bool hadNone = !currentIndex().isValid();
    QListView::focusInEvent(event);
    if (hadNone)
        selectionModel()->clear();
}

} // namespace latentlens
