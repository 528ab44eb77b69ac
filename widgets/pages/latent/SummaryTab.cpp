#include "widgets/pages/latent/SummaryTab.h"

#include "core/base/Text.h"
#include "widgets/common/Banner.h"
#include "widgets/common/ResultTable.h"
#include "widgets/state/Strings.h"
#include "widgets/state/Workspace.h"

#include <QPushButton>

namespace latentlens {

SummaryTab::SummaryTab(Workspace &workspace)
    : m_workspace(workspace)
{
    setFrameShape(NoFrame);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    connect(&workspace, &Workspace::snapshotChanged, this, &SummaryTab::fill);
}

void SummaryTab::showEvent(QShowEvent *)
{
    fill();
}

void SummaryTab::fill()
{
    const SnapshotPointer snapshot = m_workspace.snapshot();
    if (QWidget *old = takeWidget())
        old->deleteLater();
    if (!snapshot || !isVisible())
        return;
    auto *page = new QWidget;
    auto *layout = new QVBoxLayout(page);
    layout->setContentsMargins(0, 4, 4, 0);
    auto *more = new QPushButton(tr("Compute more scores…"));
    connect(more, &QPushButton::clicked, this, &SummaryTab::scoresRequested);
    layout->addLayout(
        row({more, nullptr,
             plainLabel(snapshot->findings.empty()
                            ? QString()
                            : tr("%1 below").arg(qs(counted(std::ssize(snapshot->findings), "finding"))),
                        "muted")}));
    for (const Table &table : snapshot->summaries) {
        if (table.rows.empty())
            continue;
        auto *view = new ResultTable;
        layout->addWidget(wrappingLabel(qs(table.title), "heading"));
        layout->addWidget(view);
        view->setTable(table);
        view->fitHeight(30);
    }

    for (const Finding &finding : snapshot->findings) {
        auto *banner = new Banner(false);
        layout->addWidget(banner);
        banner->showFinding(finding);
        connect(banner, &Banner::fixRequested, &m_workspace, &Workspace::applyFix);
    }
    layout->addStretch();
    setWidget(page);
    page->setAutoFillBackground(false);
}

} // namespace latentlens
