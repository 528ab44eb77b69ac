#pragma once

#include "core/analyses/Result.h"

#include <QWidget>

class QGridLayout;
class QSplitter;
class QTabWidget;

namespace latentlens {

class Banner;
class PlotView;

/// Any analysis's result: its figures on top, its plots below them, and then a tab for each set of pictures
/// and each table.
class ResultView : public QWidget
{
    Q_OBJECT

public:
    ResultView();

    /// Keeps the charts and the chosen tab, so that live figures do not flicker.
    void setResult(const Result &result);
    /// As a click on it does.
    void chooseRow(int table, int row);
    PlotView &plotView(int plot) const { return *m_plots.at(plot); }

signals:
    void plotClicked(int plot, int series, int index);
    void imageChosen(int imageSet, int entry);
    void rowChosen(int table, int row);

protected:
    void resizeEvent(QResizeEvent *event) override;

private:
    void showWarnings(const Result &result);
    void showScalars(const std::vector<Scalar> &scalars);
    void showPlots(const std::vector<Plot> &plots);
    void showDetails(const Result &result);
    void arrangeGrids();

    Banner *m_warning;
    QGridLayout *m_scalarGrid;
    QGridLayout *m_plotGrid;
    QSplitter *m_splitter;
    QTabWidget *m_details;
    QList<QWidget *> m_scalars;
    QList<PlotView *> m_plots;
};

} // namespace latentlens
