#pragma once

#include "core/analyses/Result.h"
#include "widgets/charts/Chart.h"

#include <optional>

namespace latentlens {

/// The colour of a plot's series in the present theme.
QColor seriesColour(const Plot &plot, int series);

/// Lines and scattered points on two number axes. A value that cannot be placed leaves a gap.
///
/// Keys: left and right choose a point, up and down the series, Enter or Space clicks.
class CurveChart : public Chart
{
    Q_OBJECT

public:
    explicit CurveChart(QWidget *parent = nullptr);

    void setData(Plot data);
    const Plot &plotData() const { return m_data; }
    /// Rings a point. -1 for none.
    void setHighlighted(int series, int index);

    /// Nothing for a point that is not drawn.
    std::optional<QPointF> pointPosition(int series, int index) const;
    QString describe(const QPoint &position) const override;

    struct PointName
    {
        QString text;
        QRectF box;
    };
    /// The short notes of a small scatter plot, each beside its point where it hides no point or name.
    QList<PointName> pointNames() const;

signals:
    void pointClicked(int series, int index);

protected:
    bool isEmpty() const override;
    void arrange() override;
    void mousePressEvent(QMouseEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;

private:
    struct Place
    {
        int series = -1;
        int index = -1;
    };

    bool isDrawn(Place place) const;
    std::optional<Place> placeAt(const QPoint &position) const;
    void addSeries(int series);
    void fitAxes();
    void paintNames(QPainter &painter) const;
    void paintRings(QPainter &painter) const;

    Plot m_data;
    Place m_highlighted;
    Place m_cursor{0, 0};
};

} // namespace latentlens
