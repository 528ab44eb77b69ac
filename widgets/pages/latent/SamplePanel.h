#pragma once

#include "widgets/common/Controls.h"

class QStackedWidget;
class QTableView;

namespace latentlens {

class EmptyState;
class Gallery;
class ColumnBox;
class Workspace;

/// The listed samples as a gallery or a table.
class SamplePanel : public Panel
{
    Q_OBJECT

public:
    SamplePanel(Workspace &workspace, const QList<QAction *> &tools);

signals:
    /// For the inspected sample.
    void viewerRequested();

private:
    void setUpTable();
    void showList();
    void showOrder();
    void showCurrent();
    void drop(int row);

    Workspace &m_workspace;
    Gallery *m_gallery;
    QTableView *m_table;
    EmptyState *m_empty;
    QStackedWidget *m_stack;
    ColumnBox *m_order;
    ElidedLabel *m_heading;
    bool m_showsTable = false;
};

} // namespace latentlens
