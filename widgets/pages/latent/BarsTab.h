#pragma once

#include <QWidget>

class QComboBox;

namespace latentlens {

class BarChart;
class ColumnBox;
class Workspace;
struct StudyGroups;

/// A figure for each class, or each group of a column, with one bar for each visible set.
class BarsTab : public QWidget
{
    Q_OBJECT

public:
    explicit BarsTab(Workspace &workspace);

    BarChart &chart() const { return *m_chart; }

private:
    void refresh();
    void showGroups(const StudyGroups &found);

    Workspace &m_workspace;
    BarChart *m_chart;
    QComboBox *m_figure;
    QComboBox *m_order;
    ColumnBox *m_groupBy;
    std::vector<int> m_setOfSeries;
};

} // namespace latentlens
