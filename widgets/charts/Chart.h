#pragma once

#include <QWidget>

#include <functional>

class QCustomPlot;

namespace latentlens {

/// What all charts share: the theme, a header with title and legend, tooltips and export.
/// Every text that they are given is shown as plain text.
class Chart : public QWidget
{
    Q_OBJECT

public:
    /// Shown in place of a chart that has no data.
    void setEmptyText(const QString &text);

    /// The chart as it is on screen, at `scale` pixels to one of the widget's.
    QImage picture(double scale = 2);

    /// PDF if the name ends in .pdf, else PNG. Throws Error if the file cannot be written.
    void save(const QString &path);

    /// The tooltip for that place, as plain text; empty where there is none.
    virtual QString describe(const QPoint &position) const = 0;

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

protected:
    struct LegendEntry
    {
        QString name;
        QColor colour; ///< Invalid for the dashes of a reference line.
    };

    explicit Chart(QWidget *parent);

    QCustomPlot &plot() const { return *m_plot; }
    QRect plotArea() const;

    /// Lays the chart out again, and redraws it soon.
    void refresh();
    virtual bool isEmpty() const = 0;
    /// Brings the plot in line with the data, the size and the theme.
    virtual void arrange() = 0;

    /// Returns the height that the header takes.
    int setHeader(const QString &title, const QList<LegendEntry> &legend);
    /// Paints on one of QCustomPlot's layers, and so in exported pictures too.
    void addPainter(const QString &layer, std::function<void(QPainter &)> paint);
    /// Whether to mark the keyboard's place.
    bool showsCursor() const;
    /// Shows what the keyboard has reached.
    void announce(const QPoint &position);

    bool event(QEvent *event) override;

private:
    struct PlacedEntry
    {
        LegendEntry entry;
        QRect place;
    };

    void applyTheme();
    void paintHeader(QPainter &painter) const;
    void paintEmptyText(QPainter &painter) const;
    void showTip(const QPoint &position);
    QByteArray toPdf();

    QCustomPlot *m_plot;
    QString m_emptyText;
    QString m_title;
    QList<PlacedEntry> m_legend;
    bool m_keyboardInUse = false;
    bool m_exporting = false;
};

} // namespace latentlens
