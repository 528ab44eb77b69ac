#include "widgets/pages/cases/ReviewTab.h"

#include "core/base/Text.h"
#include "widgets/common/EmptyState.h"
#include "widgets/common/Theme.h"
#include "widgets/pages/cases/AuditPanel.h"
#include "widgets/pages/cases/CaseGallery.h"
#include "widgets/pages/cases/CaseInspector.h"
#include "widgets/pages/cases/GroupPanel.h"
#include "widgets/pages/cases/ReviewActions.h"
#include "widgets/pages/latent/Linking.h"
#include "widgets/state/Strings.h"

#include <QAction>
#include <QComboBox>
#include <QMenu>
#include <QPushButton>
#include <QShowEvent>

namespace latentlens {

ReviewTab::ReviewTab(Workspace &workspace, OpenCampaign &campaign, CaseList &list)
    : m_actions(new ReviewActions(workspace, campaign, list, new QWidget))
    , m_gallery(new CaseGallery(campaign, list))
    , m_inspector(new CaseInspector(workspace, campaign, list, *m_actions))
{
    // It owns the actions, since a splitter would take any child widget of its own for a pane.
    auto *side = static_cast<QWidget *>(m_actions->parent());
    auto *column = new QVBoxLayout(side);
    column->setContentsMargins({});
    column->addWidget(new GroupPanel(campaign, list), 1);
    column->addWidget(new AuditPanel(campaign, list));
    side->setMinimumWidth(240);
    setHandleWidth(Theme::grid);
    setChildrenCollapsible(false);
    addWidget(side);
    addWidget(createGalleryPanel(campaign, list));
    addWidget(m_inspector);
    setSizes({260, 664, 410});
    setStretchFactor(1, 2);
    setStretchFactor(2, 1);

    const auto focusGallery = [this] {
        if (isVisible())
            m_gallery->setFocus();
    };
    connect(m_inspector, &CaseInspector::noteFinished, this, focusGallery);
    connect(&list, &QAbstractItemModel::modelReset, this, [&list, focusGallery] {
        if (list.query().listsAudit)
            focusGallery();
    });
    connect(m_actions->action("showOriginals"), &QAction::toggled, m_gallery,
            &CaseGallery::setOriginalsShown);
    whenShownDataChanges(workspace, this,
                         [this, &workspace] { m_gallery->setClassColours(classColoursOf(workspace)); });
}

QWidget *ReviewTab::createGalleryPanel(OpenCampaign &campaign, CaseList &list)
{
    auto *title = new ElidedLabel("heading");
    title->setObjectName("listedCases");
    auto *order = new QComboBox;
    order->setObjectName("orderCasesBy");
    order->setAccessibleName(tr("Order"));
    order->addItems({tr("Random order"), tr("As found"), tr("Most similar first"), tr("Least similar first"),
                     tr("Most confident first"), tr("Most telling first")});
    order->setCurrentIndex(int(list.query().order));
    order->setToolTip(tr("A case is telling if a small change broke a confident answer.\nIn random order, "
                         "any screenful is a fair sample of the group."));
    QAction *judgeListed = m_actions->action("judgeListed");
    auto *judge = new QPushButton(tr("Judge all"));
    judge->setMenu(judgeListed->menu<QMenu *>());
    judge->setFocusPolicy(Qt::TabFocus);
    judge->setStyleSheet("padding-right: 20px");
    auto *empty = new EmptyState;
    auto *hint = new ElidedLabel("muted");
    hint->setFont(Theme::smallFont());
    hint->setFullText(tr(
        "R, I, W and U judge and move on. With Shift they judge all listed. G: next group. Ctrl+Z: undo."));
    auto *panel = new latentlens::Panel;
    panel->column()->addLayout(row({title, order, toolButton(m_actions->action("showOriginals")),
                                    toolButton(m_actions->action("showInCloud")), judge}));
    panel->column()->addWidget(m_gallery, 1);
    panel->column()->addWidget(empty, 1);
    panel->column()->addWidget(hint);

    connect(order, &QComboBox::activated, this, [this, &list](int index) {
        list.changeQuery([index](CaseList::Query &query) { query.order = CaseOrder(index); });
        m_gallery->setFocus();
    });
    connect(empty, &EmptyState::stepRequested, m_actions->action("clearCaseFilter"), &QAction::trigger);
    connect(&list, &CaseList::groupsChanged, this, [=, this, &campaign, &list] {
        const bool isEmpty = list.rowCount() == 0;
        const bool isFiltered = !list.query().filter.empty();
        const bool gainsCases = m_gallery->isHidden() && !isEmpty;
        title->setFullText(QString("%1 (%2)").arg(list.description(), qs(grouped(list.rowCount()))));
        order->setEnabled(!list.query().listsAudit);
        judge->setEnabled(!isEmpty && !list.query().listsAudit);
        m_gallery->setVisible(!isEmpty);
        empty->setVisible(isEmpty);
        empty->setMessage(isFiltered             ? tr("No case meets all of these filters.")
                          : campaign.isRunning() ? tr("Corner cases will appear here as they are found.")
                                                 : tr("This campaign has found no corner case."),
                          isFiltered ? tr("Clear the filter") : QString());
        if (gainsCases && isVisible())
            m_gallery->setFocus();
    });
    return panel;
}

bool ReviewTab::isBusy() const
{
    return m_gallery->isBusy() || m_inspector->isBusy();
}

void ReviewTab::showEvent(QShowEvent *event)
{
    m_actions->setActive(true);
    if (!event->spontaneous())
        m_gallery->setFocus();
}

void ReviewTab::hideEvent(QHideEvent *)
{
    m_actions->setActive(false);
}

} // namespace latentlens
