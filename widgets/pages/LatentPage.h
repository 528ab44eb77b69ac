#pragma once

#include <QWidget>

class QAction;

namespace latentlens {

class Inspector;
class SampleActions;
class SpacePanel;
class Workspace;

/// The main page: the cloud, the charts, the gallery and the inspector, all on the workspace's one selection.
class LatentPage : public QWidget
{
    Q_OBJECT

public:
    /// Commands of the window that the panels offer too.
    struct Commands
    {
        QAction *editProject;
        QAction *addSet;
        QAction *computeScores;
    };

    LatentPage(Workspace &workspace, const Commands &commands);

    QList<QAction *> exportActions() const;
    QList<QAction *> editActions() const;
    QList<QAction *> viewActions() const;
    void showScores();
    Inspector &inspector() const { return *m_inspector; }
    /// Whether the page shows all that it is going to.
    bool isSettled() const;

private:
    QWidget *createCharts(QAction *computeScores);

    Workspace &m_workspace;
    SampleActions *m_sampleActions;
    SpacePanel *m_space;
    Inspector *m_inspector;
    QAction *m_saveChart;
};

} // namespace latentlens
