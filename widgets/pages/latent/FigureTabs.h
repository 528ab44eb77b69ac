#pragma once

#include "widgets/charts/HeatMap.h"
#include "widgets/charts/Histogram.h"
#include "widgets/state/JobChannel.h"

namespace latentlens {

class Workspace;

/// The distances of the class in focus to its centroid: training against the set in focus.
class DistanceTab : public Histogram
{
    Q_OBJECT

public:
    explicit DistanceTab(Workspace &workspace);

protected:
    void showEvent(QShowEvent *event) override;

private:
    void fill();
    void selectRange(double from, double to);

    Workspace &m_workspace;
    double m_lastEdge = 0;
};

/// Class against class. It is filled in the background, and only while it is shown.
class MatrixTab : public HeatMap
{
    Q_OBJECT

public:
    enum class Content { Confusion, CentroidDistances };

    /// Of many classes it shows the worst, unless the toggle is on.
    MatrixTab(Workspace &workspace, Content content, QAction &allClasses);

protected:
    void showEvent(QShowEvent *event) override;

private:
    void fill();
    void selectCell(int row, int column);

    Workspace &m_workspace;
    Content m_content;
    QAction &m_allClasses;
    std::vector<int> m_rows;    ///< Their classes.
    std::vector<int> m_columns; ///< Likewise. Any further column is for all other classes.
    JobChannel m_filler;
};

} // namespace latentlens
