#pragma once

#include "core/analyses/Result.h"

#include <QWidget>

namespace latentlens {

class Chart;

/// Shows any analysis's plot in the chart that suits its kind, and saves it from the context menu.
class PlotView : public QWidget
{
    Q_OBJECT

public:
    PlotView();

    void setPlot(Plot plot);
    /// Replaced when the plot's kind changes.
    Chart &chart() const { return *m_chart; }
    /// -1 for none.
    void setHighlighted(int series, int index);

signals:
    /// The index is that of the value in its series. The series is -1 for a click on a bar's name.
    void clicked(int series, int index);

private:
    void createChart();
    void fillChart();
    void askAndSave();

    Plot m_plot;
    Chart *m_chart = nullptr;
};

} // namespace latentlens
