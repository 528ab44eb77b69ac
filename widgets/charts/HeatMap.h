#pragma once

#include "widgets/charts/Chart.h"

#include <optional>
#include <vector>

class QCPColorMap;

namespace latentlens {

struct HeatMapData
{
    QString rowTitle;
    QString columnTitle;
    QString valueTitle; ///< Beside the colour scale, and in tooltips.
    QStringList rows;
    QStringList columns;
    std::vector<float> values; ///< Row by row. NaN reads "no data".
    bool logarithmic = false;  ///< Colours follow log(1 + value), so that counts of 0 keep a place.
};

/// A matrix as colours. Where cells are too small to see, each block shows, and stands for, its largest.
///
/// The wheel zooms and a drag pans. Keys: arrows choose a cell, Enter or Space clicks, + and - zoom, Home
/// resets.
class HeatMap : public Chart
{
    Q_OBJECT

public:
    explicit HeatMap(QWidget *parent = nullptr);

    /// Keeps the zoom while the matrix keeps its shape.
    void setData(HeatMapData data);
    /// Outlines a cell. -1 for none.
    void setHighlighted(int row, int column);
    void resetZoom();

    /// Empty if it is out of view.
    QRectF cellRect(int row, int column) const;

    QString describe(const QPoint &position) const override;

signals:
    void cellClicked(int row, int column);

protected:
    bool isEmpty() const override;
    void arrange() override;
    void mousePressEvent(QMouseEvent *event) override;
    void mouseMoveEvent(QMouseEvent *event) override;
    void mouseReleaseEvent(QMouseEvent *event) override;
    void wheelEvent(QWheelEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;

private:
    struct Drag
    {
        QPoint start;
        QPoint corner;
        bool moved = false;
    };

    // A cell is a QPoint: x is its column, y its row.
    QRect allCells() const;
    float valueAt(const QPoint &cell) const;
    double fractionOf(double value) const;
    std::optional<QPoint> cellAt(const QPoint &position) const;
    QSizeF cellSize() const;
    /// A bin is one cell, or a block of them where they are too small to see.
    QSize binCounts() const;
    QRect cellsOfBin(const QPoint &bin, const QSize &bins) const;
    QPoint largestIn(const QRect &cells) const;
    void setWindow(QRect cells);
    void zoom(int steps, const QPoint &cell);
    void moveCursor(const QPoint &step);

    void measure();
    void arrangeMargins();
    void fillMap();
    void paintCells(QPainter &painter) const;
    void paintCell(QPainter &painter, const QPoint &cell, bool withValue) const;
    void paintNames(QPainter &painter) const;
    void paintTitles(QPainter &painter) const;
    void paintScale(QPainter &painter) const;

    HeatMapData m_data;
    QCPColorMap *m_map;
    double m_lowest = 0;
    double m_highest = 1;
    QRect m_window; ///< The cells in view.
    QPoint m_cursor;
    QPoint m_highlighted{-1, -1};
    std::optional<Drag> m_drag;
    int m_rowNameWidth = 0;
    int m_columnNameWidth = 0;
    int m_columnNameHeight = 0;
    int m_wheelRest = 0;
    bool m_slanted = false;
};

} // namespace latentlens
