#pragma once

#include <QWidget>

class QListWidget;

namespace latentlens {

class ColumnBox;
class Workspace;

/// The groups of one column, each with a check box that hides it. A click selects its samples. It shows only
/// where the data has metadata.
class GroupFilter : public QWidget
{
    Q_OBJECT

public:
    /// It takes the list, which has the sidebar's looks.
    GroupFilter(Workspace &workspace, QListWidget *list);

private:
    void refresh();
    void toggleAll();

    Workspace &m_workspace;
    ColumnBox *m_column;
    QListWidget *m_groups;
    bool m_wasToggled = false;
};

} // namespace latentlens
