#pragma once

#include <QWidget>

class QFrame;
class QListWidget;

namespace latentlens {

/// Offers the sample, recent projects and a place to drop files.
class StartPage : public QWidget
{
    Q_OBJECT

public:
    StartPage(QAction *openSample, QAction *importData, QAction *openProject);

    void setRecentProjects(const QStringList &folders);
    void setDropHovering(bool hovering);

signals:
    void projectChosen(const QString &folder);

private:
    QFrame *m_dropTarget;
    QWidget *m_noRecent = nullptr;
    QListWidget *m_recent;
};

} // namespace latentlens
