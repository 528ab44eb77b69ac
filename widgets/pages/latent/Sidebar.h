#pragma once

#include "widgets/common/Controls.h"

class QLineEdit;
class QListWidget;
class QListWidgetItem;

namespace latentlens {

class Workspace;

/// The model, and the lists that filter: sets, classes, tags and saved selections.
class Sidebar : public Panel
{
    Q_OBJECT

public:
    Sidebar(Workspace &workspace, QAction *editProject, QAction *addSet);

private:
    void addHeading(const QString &text, QAction *action);
    void connectSets();
    void connectClasses();
    void connectMarks();
    void showModel();
    void showSets();
    void showClasses();
    void showMarks();
    void search();
    void offerMarkMenu(const QPoint &position);

    Workspace &m_workspace;
    ElidedLabel *m_modelName;
    QLabel *m_modelDetails;
    QListWidget *m_sets;
    QLineEdit *m_search;
    QListWidget *m_classes;
    QListWidget *m_marks;
    QLabel *m_noMarks;
    int m_shownFocus = -1;
};

} // namespace latentlens
