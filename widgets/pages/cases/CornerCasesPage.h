#pragma once

#include "widgets/pages/Page.h"
#include "widgets/pages/cases/CampaignQueue.h"
#include "widgets/pages/cases/CaseList.h"

class QStackedWidget;
class QTabBar;

namespace latentlens {

class EmptyState;
class ResultTab;
class ReviewTab;

/// Launches campaigns, and shows one at a time: its cases for review, its curves, its validity and its
/// replays.
class CornerCasesPage : public Page
{
    Q_OBJECT

public:
    explicit CornerCasesPage(Workspace &workspace);
    ~CornerCasesPage() override;

    QList<QAction *> exportActions() const override;
    QList<QAction *> editActions() const override;
    QList<QAction *> viewActions() const override;
    QList<QAction *> runActions() const override;
    bool isSettled() const override;

    /// Its form takes the selection for its seeds.
    QAction *launchAction() const { return m_launch; }
    OpenCampaign &campaign() { return m_campaign; }
    CaseList &list() { return m_list; }

protected:
    void showEvent(QShowEvent *event) override;
    void hideEvent(QHideEvent *event) override;

private:
    void addTab(const QString &title, QWidget *content);
    void addVerbTab(const QString &title, const QString &verb, const QString &command,
                    const QString &purpose);
    void openLaunchDialog();
    /// Why no campaign can be launched, or nothing.
    QString obstacle() const;
    void showState();

    Workspace &m_workspace;
    OpenCampaign m_campaign;
    CaseList m_list;
    CampaignQueue m_queue;
    QAction *m_launch;
    QTabBar *m_tabs;
    QStackedWidget *m_stack;
    EmptyState *m_empty;
    ReviewTab *m_review;
    QWidget *m_bar = nullptr;
    QList<ResultTab *> m_resultTabs;
    QList<QAction *> m_runActions;
    Arguments m_lastLaunch;
};

} // namespace latentlens
