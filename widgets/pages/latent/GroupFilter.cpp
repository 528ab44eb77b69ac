#include "widgets/pages/latent/GroupFilter.h"

#include "core/base/Text.h"
#include "widgets/common/Controls.h"
#include "widgets/common/Icons.h"
#include "widgets/pages/latent/ColumnBox.h"
#include "widgets/pages/latent/Linking.h"
#include "widgets/state/Strings.h"

#include <QAction>
#include <QListWidget>
#include <QToolButton>
#include <QVBoxLayout>

namespace latentlens {

GroupFilter::GroupFilter(Workspace &workspace, QListWidget *list)
    : m_workspace(workspace)
    , m_column(new ColumnBox(workspace, {}, "%1", ColumnBox::Scores::LeftOut))
    , m_groups(list)
{
    QAction *all = createAction(this, "toggleGroups", "check", tr("Show or hide all of these"));
    m_column->setObjectName("filterColumn");
    m_column->setAccessibleName(tr("Column to filter by"));
    m_column->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 4, 0, 0);
    layout->setSpacing(4);
    layout->addLayout(row({plainLabel(tr("Column"), "heading"), m_column, toolButton(all)}));
    layout->addWidget(m_groups, 1);
    hide();

    connect(all, &QAction::triggered, this, &GroupFilter::toggleAll);
    // A click on the check box is a click on the item too, and must not select the group.
    connect(m_groups, &QListWidget::itemPressed, this, [this] { m_wasToggled = false; });
    connect(m_groups, &QListWidget::itemChanged, this, [this](QListWidgetItem *item) {
        m_wasToggled = true;
        const std::string name = m_column->column();
        const std::string &value = m_workspace.snapshot()->groups(name)->groups.values[m_groups->row(item)];
        m_workspace.selection().changeFilter([&](Filter &filter) {
            if (filter.hiddenGroups[name].erase(value) == 0)
                filter.hiddenGroups[name].insert(value);
        });
    });
    const auto choose = [this](QListWidgetItem *item) {
        showGroup(m_workspace, m_column->column(), m_groups->row(item), -1);
    };
    connect(m_groups, &QListWidget::itemClicked, this, [this, choose](QListWidgetItem *item) {
        if (!std::exchange(m_wasToggled, false))
            choose(item);
    });
    connect(m_groups, &QListWidget::itemActivated, this, choose);
    connect(m_column, &QComboBox::currentIndexChanged, this, &GroupFilter::refresh);
    connect(&workspace.selection(), &Selection::filterChanged, this, &GroupFilter::refresh);
    whenShownDataChanges(workspace, this, [this] { refresh(); });
}

void GroupFilter::toggleAll()
{
    const std::string name = m_column->column();
    const std::vector<std::string> &values = m_workspace.snapshot()->groups(name)->groups.values;
    m_workspace.selection().changeFilter([&](Filter &filter) {
        std::set<std::string> &hidden = filter.hiddenGroups[name];
        hidden = hidden.empty() ? std::set(values.begin(), values.end()) : std::set<std::string>();
    });
}

void GroupFilter::refresh()
{
    const SnapshotPointer snapshot = m_workspace.snapshot();
    const std::string name = m_column->column();
    const StudyGroups *found = snapshot && !snapshot->metadata().empty() ? snapshot->groups(name) : nullptr;
    setVisible(found != nullptr);
    const QSignalBlocker quiet(m_groups);
    const bool isListed = found && found->groups.values.size() <= mostShownGroups;
    m_groups->setEnabled(isListed);
    resizeList(*m_groups, isListed ? int(found->groups.values.size()) : 0);
    if (!isListed)
        return m_groups->addItem(tr("Too many values to list"));
    const auto &filters = m_workspace.selection().filter().hiddenGroups;
    const std::vector colours = groupColours(m_workspace, found->groups);
    for (int group = 0; group < m_groups->count(); ++group) {
        const std::string &value = found->groups.values[group];
        std::int64_t count = 0;
        for (const std::vector<GroupFigures> &set : found->sets)
            count += set[group].count;
        QListWidgetItem *item = m_groups->item(group);
        item->setText(QString("%1, %2").arg(qs(value).simplified(), qs(grouped(count))));
        item->setToolTip(plainToolTip(qs(value)));
        if (item->data(Qt::UserRole) != colours[group]) {
            item->setData(Qt::UserRole, colours[group]);
            item->setIcon(colourChip(colours[group]));
        }
        item->setCheckState(filters.contains(name) && filters.at(name).contains(value) ? Qt::Unchecked
                                                                                       : Qt::Checked);
    }
}

} // namespace latentlens
