#pragma once

#include <QWidget>

class QComboBox;

namespace latentlens {

class BarChart;
class Workspace;

/// A figure for each class, with one bar for each visible set.
class BarsTab : public QWidget
{
    Q_OBJECT

public:
    explicit BarsTab(Workspace &workspace);

private:
    void refresh();

    Workspace &m_workspace;
    BarChart *m_chart;
    QComboBox *m_figure;
    QComboBox *m_order;
    std::vector<int> m_setOfSeries;
};

} // namespace latentlens
