#pragma once

#include "widgets/charts/Chart.h"

#include <optional>
#include <vector>

class QScrollBar;

namespace latentlens {

struct BarSeries
{
    QString name;
    QColor colour;
    std::vector<double> values; ///< By category. NaN, or a missing entry, reads "no data".
    std::vector<double> lower;  ///< The ends of the intervals; empty or NaN for none.
    std::vector<double> upper;
    QStringList notes; ///< A further line for each bar's tooltip, such as "980 images". May be empty.
};

struct BarData
{
    QString title; ///< What the values are.
    QStringList categories;
    QList<QColor> chips; ///< By category. May be empty.
    std::vector<BarSeries> series;
    std::vector<int> order; ///< The categories to show, from the top. Empty for all, as given.
    std::optional<double> reference;
    QString referenceName;
    bool percent = false; ///< The values are fractions, shown as percentages.
};

/// Grouped bars, one row a category, so that names stay level and a thousand of them scroll.
/// Categories are always numbered as in BarData::categories, whatever their order on screen.
///
/// Keys: up and down choose the category, left and right the series, Enter or Space clicks.
class BarChart : public Chart
{
    Q_OBJECT

public:
    explicit BarChart(QWidget *parent = nullptr);

    /// Keeps the scroll position and the highlight.
    void setData(BarData data);
    const BarData &barData() const { return m_data; }

    /// Scrolls to it. -1 for none.
    void setHighlighted(int category);
    int highlighted() const { return m_highlighted; }

    void scrollTo(int category);
    /// Empty if it is out of view. Where there is no bar, the place that still takes its clicks.
    QRect barRect(int category, int series) const;

    QString describe(const QPoint &position) const override;

signals:
    /// The series is -1 for a click on the category's name.
    void barClicked(int category, int series);

protected:
    bool isEmpty() const override;
    void arrange() override;
    void mousePressEvent(QMouseEvent *event) override;
    void wheelEvent(QWheelEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;

private:
    struct Slot
    {
        int row = 0;
        int series = 0;
    };

    int rowCount() const { return int(m_data.order.size()); }
    int seriesCount() const { return int(m_data.series.size()); }
    int rowOf(int category) const;
    int firstRow() const;
    int endRow() const;
    double barThickness() const;
    double keyOf(Slot slot) const;
    double valueOf(Slot slot) const;
    double endOf(Slot slot) const;
    QRectF rowRect(int row) const;
    QRectF slotRect(Slot slot) const;
    std::optional<Slot> slotAt(const QPoint &position) const;
    QString format(double value) const;

    void measure();
    void arrangeRows(int top, int bottom);
    void addSeries(int series);
    void paintBands(QPainter &painter) const;
    void paintNames(QPainter &painter) const;
    void paintInterval(QPainter &painter, Slot slot) const;
    void paintValues(QPainter &painter, int row) const;
    void paintGaps(QPainter &painter, int row) const;
    void paintMarks(QPainter &painter) const;

    BarData m_data;
    QScrollBar *m_scrollBar;
    double m_lowest = 0;
    double m_highest = 1;
    int m_nameWidth = 0;
    int m_rowsInView = 1;
    int m_wheelRest = 0;
    int m_highlighted = -1;
    Slot m_cursor;
};

} // namespace latentlens
