#pragma once

#include "core/study/Layout.h"
#include "widgets/common/Controls.h"

class QStackedWidget;

namespace latentlens {

class CaseLinks;
class EmptyState;
class ColumnBox;
class SpaceView;
class Workspace;

/// The cloud with its tools, bound to the workspace.
class SpacePanel : public Panel
{
    Q_OBJECT

public:
    explicit SpacePanel(Workspace &workspace);

    QList<QAction *> viewActions() const { return m_viewActions; }
    bool isSettled() const;
    QAction *pictureAction() const { return m_pictureAction; }

signals:
    void importRequested();

private:
    void addTools();
    void addToggles();
    QAction *addToggle(const QString &name, const QString &text, const QKeySequence &key, bool on);
    void connectView();
    void showSnapshot();
    void showCloud();
    void showCentroids();
    void showColours();
    void showFilter();
    void isolate(bool on);

    Workspace &m_workspace;
    SpaceView *m_view;
    EmptyState *m_empty;
    QStackedWidget *m_stack;
    ColumnBox *m_colourBy;
    QList<QAction *> m_viewActions;
    QAction *m_pictureAction;
    CaseLinks *m_links = nullptr;
    QAction *m_isolate = nullptr;
    QAction *m_onlyErrors = nullptr;
    std::shared_ptr<const Layout> m_shownLayout;
};

} // namespace latentlens
