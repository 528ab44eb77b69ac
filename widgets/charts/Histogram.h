#pragma once

#include "widgets/charts/Chart.h"

#include <array>
#include <optional>
#include <vector>

namespace latentlens {

struct HistogramSeries
{
    QString name;
    QColor colour;
    std::vector<double> counts; ///< By bin. Empty to leave the series out.
};

struct HistogramData
{
    QString title;
    QString valueTitle;        ///< Under the horizontal axis.
    std::vector<double> edges; ///< Ascending, one more than there are bins.
    std::array<HistogramSeries, 2> series;
};

/// Two distributions on shared bins. Each is drawn as shares of its own total, so that sizes may differ.
///
/// Keys: left and right choose a bin, with Shift a range; Enter or Space reports it; Escape clears it.
class Histogram : public Chart
{
    Q_OBJECT

public:
    explicit Histogram(QWidget *parent = nullptr);

    void setData(HistogramData data);
    void clearRange();

    /// The bin's whole column.
    QRect binRect(int bin) const;

    QString describe(const QPoint &position) const override;

signals:
    /// The outer edges of the bins that were clicked or dragged over.
    void rangeChosen(double from, double to);

protected:
    bool isEmpty() const override;
    void arrange() override;
    void mousePressEvent(QMouseEvent *event) override;
    void mouseMoveEvent(QMouseEvent *event) override;
    void mouseReleaseEvent(QMouseEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;

private:
    struct Range
    {
        int anchor = 0;
        int end = 0;
    };

    int binCount() const { return int(m_data.edges.size()) - 1; }
    double shownEdge(int edge) const;
    int nearestBin(int x) const;
    double addSeries(const HistogramSeries &series);
    void reportRange();
    void paintRange(QPainter &painter) const;

    HistogramData m_data;
    std::optional<Range> m_range;
    bool m_dragging = false;
};

} // namespace latentlens
