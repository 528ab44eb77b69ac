#include "widgets/charts/Chart.h"

#include "core/base/Error.h"
#include "core/base/Files.h"
#include "widgets/charts/ChartParts.h"
#include "widgets/common/Theme.h"

#include <qcustomplot.h>

#include <QBuffer>
#include <QPdfWriter>
#include <QToolTip>

namespace latentlens {
namespace {

using enum Theme::Role;

constexpr int swatchWidth = 14;
constexpr int legendGap = 10;
constexpr int headerTop = 4;

class PainterItem : public QCPLayerable
{
public:
    PainterItem(QCustomPlot *plot, const QString &layer, std::function<void(QPainter &)> paint)
        : QCPLayerable(plot, layer)
        , m_paint(std::move(paint))
    {
    }

protected:
    void applyDefaultAntialiasingHint(QCPPainter *painter) const override
    {
        painter->setRenderHint(QPainter::Antialiasing);
    }

    void draw(QCPPainter *painter) override
    {
        painter->setFont(Theme::smallFont());
        m_paint(*painter);
    }

private:
    std::function<void(QPainter &)> m_paint;
};

int headerLine()
{
    return charts::lineHeight() + 3;
}

} // namespace

Chart::Chart(QWidget *parent)
    : QWidget(parent)
    , m_plot(new QCustomPlot(this))
    , m_emptyText("No data")
{
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    m_plot->setAttribute(Qt::WA_TransparentForMouseEvents);
    m_plot->setFocusPolicy(Qt::NoFocus);
    m_plot->setPlottingHint(QCP::phCacheLabels, false);
    m_plot->axisRect()->setAutoMargins(QCP::msNone);
    m_plot->axisRect()->setMinimumMargins({});
    m_plot->layer("overlay")->setMode(QCPLayer::lmLogical);
    addPainter("legend", [this](QPainter &painter) { paintHeader(painter); });
    addPainter("overlay", [this](QPainter &painter) { isEmpty() ? paintEmptyText(painter) : void(); });
    applyTheme();
    connect(&Theme::instance(), &Theme::changed, this, [this] {
        applyTheme();
        refresh();
    });
}

void Chart::setEmptyText(const QString &text)
{
    m_emptyText = text;
    refresh();
}

QImage Chart::picture(double scale)
{
    refresh();
    const QScopedValueRollback exporting(m_exporting, true);
    return m_plot->toPixmap(width(), height(), scale).toImage();
}

QByteArray Chart::toPdf()
{
    refresh();
    const QScopedValueRollback exporting(m_exporting, true);
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter writer(&buffer);
    writer.setCreator("LatentLens");
    writer.setResolution(logicalDpiY());
    writer.setPageSize(QPageSize(QSizeF(size()) / logicalDpiY(), QPageSize::Inch, {}, QPageSize::ExactMatch));
    writer.setPageMargins({});
    QCPPainter painter(&writer);
    painter.setModes(QCPPainter::pmVectorized | QCPPainter::pmNonCosmetic);
    // The page is rounded up to whole points.
    painter.fillRect(rect().adjusted(0, 0, 2, 2), Theme::colour(Surface));
    m_plot->toPainter(&painter, width(), height());
    painter.end();
    return buffer.data();
}

void Chart::save(const QString &path)
{
    QBuffer buffer;
    if (path.endsWith(".pdf", Qt::CaseInsensitive))
        buffer.setData(toPdf());
    else
        picture().save(&buffer, "PNG");
    latentlens::writeFile(path.toStdString(),
                          std::string_view(buffer.data().constData(), buffer.data().size()));
}

QSize Chart::sizeHint() const
{
    return {430, 220};
}

QSize Chart::minimumSizeHint() const
{
    return {220, 130};
}

QRect Chart::plotArea() const
{
    return rect().marginsRemoved(m_plot->axisRect()->margins());
}

void Chart::refresh()
{
    for (const char *layer : {"grid", "main", "axes", "legend"})
        m_plot->layer(layer)->setVisible(!isEmpty());
    m_plot->setGeometry(rect());
    m_plot->setViewport(rect());
    m_plot->setBufferDevicePixelRatio(devicePixelRatio());
    arrange();
    m_plot->plotLayout()->update(QCPLayoutElement::upLayout);
    m_plot->replot(QCustomPlot::rpQueuedReplot);
}

int Chart::setHeader(const QString &title, const QList<LegendEntry> &legend)
{
    const QFontMetrics metrics(Theme::smallFont());
    const QFontMetrics bold(Theme::smallFont(QFont::DemiBold));
    const int right = width() - Theme::grid;
    m_title = bold.elidedText(title.simplified(), Qt::ElideRight, right - Theme::grid);
    setAccessibleName(title);

    m_legend.clear();
    int whole = -legendGap;
    for (LegendEntry entry : legend) {
        entry.name = metrics.elidedText(entry.name.simplified(), Qt::ElideMiddle, width() / 3);
        m_legend.append(
            {entry, {0, 0, swatchWidth + metrics.horizontalAdvance(entry.name) + 1, headerLine()}});
        whole += m_legend.last().place.width() + legendGap;
    }
    // Beside the title if there is room, else on lines of its own.
    const bool beside = Theme::grid + bold.horizontalAdvance(m_title) + legendGap + whole <= right;
    QPoint corner = beside ? QPoint(right - whole, headerTop)
                           : QPoint(Theme::grid, headerTop + (title.isEmpty() ? 0 : headerLine()));
    for (PlacedEntry &placed : m_legend) {
        if (corner.x() + placed.place.width() > right)
            corner = {Theme::grid, corner.y() + headerLine()};
        placed.place.moveTopLeft(corner);
        corner.rx() += placed.place.width() + legendGap;
    }
    return (m_legend.isEmpty() ? headerTop : corner.y()) + headerLine() + 3;
}

void Chart::addPainter(const QString &layer, std::function<void(QPainter &)> paint)
{
    new PainterItem(m_plot, layer, std::move(paint));
}

bool Chart::showsCursor() const
{
    return m_keyboardInUse && !m_exporting;
}

void Chart::announce(const QPoint &position)
{
    m_keyboardInUse = true;
    setAccessibleDescription(describe(position));
    showTip(position);
    m_plot->replot(QCustomPlot::rpQueuedReplot);
}

bool Chart::event(QEvent *event)
{
    switch (event->type()) {
    case QEvent::Resize:
    case QEvent::DevicePixelRatioChange:
        refresh();
        break;
    case QEvent::ToolTip:
        showTip(static_cast<QHelpEvent *>(event)->pos());
        return true;
    case QEvent::FocusIn:
    case QEvent::FocusOut:
    case QEvent::MouseButtonPress:
        m_keyboardInUse = event->type() == QEvent::FocusIn &&
                          (static_cast<QFocusEvent *>(event)->reason() == Qt::TabFocusReason ||
                           static_cast<QFocusEvent *>(event)->reason() == Qt::BacktabFocusReason);
        m_plot->replot(QCustomPlot::rpQueuedReplot);
        break;
    default:
        break;
    }
    return QWidget::event(event);
}

void Chart::applyTheme()
{
    m_plot->setBackground(Theme::colour(Surface));
    for (QCPAxis *axis : {m_plot->xAxis, m_plot->yAxis}) {
        axis->setBasePen(Qt::NoPen);
        axis->setTickPen(Qt::NoPen);
        axis->setSubTicks(false);
        axis->setTickLabelPadding(4);
        axis->setTickLabelFont(Theme::smallFont());
        axis->setTickLabelColor(Theme::colour(Muted));
        axis->setLabelPadding(2);
        axis->setLabelFont(Theme::smallFont());
        axis->setLabelColor(Theme::colour(Muted));
        axis->grid()->setPen(QPen(Theme::colour(Grid), 1));
        axis->grid()->setZeroLinePen(QPen(Theme::colour(Outline), 1));
    }
}

void Chart::paintHeader(QPainter &painter) const
{
    for (const auto &[entry, place] : m_legend) {
        const QPointF left(place.left(), QRectF(place).center().y());
        if (entry.colour.isValid()) {
            painter.setPen(Qt::NoPen);
            painter.setBrush(entry.colour);
            painter.drawRoundedRect(QRectF(left - QPointF(0, 3), QSizeF(11, 6)), 1, 1);
        } else {
            painter.setPen(QPen(Theme::colour(Text), 1, Qt::DashLine));
            painter.drawLine(left, left + QPointF(11, 0));
        }
        painter.setPen(Theme::colour(Muted));
        painter.drawText(place.adjusted(swatchWidth, 0, 0, 0), Qt::AlignVCenter, entry.name);
    }
    painter.setFont(Theme::smallFont(QFont::DemiBold));
    painter.setPen(Theme::colour(Text));
    painter.drawText(QRect(Theme::grid, headerTop, width(), headerLine()), Qt::AlignVCenter, m_title);
}

void Chart::paintEmptyText(QPainter &painter) const
{
    painter.setFont(font());
    painter.setPen(Theme::colour(Muted));
    painter.drawText(rect().adjusted(3 * Theme::grid, 0, -3 * Theme::grid, 0),
                     Qt::AlignCenter | Qt::TextWordWrap, m_emptyText);
}

void Chart::showTip(const QPoint &position)
{
    const QString text = describe(position);
    if (text.isEmpty())
        return QToolTip::hideText();
    QToolTip::showText(mapToGlobal(position), "<p style='white-space:pre'>" + text.toHtmlEscaped() + "</p>",
                       this);
}

} // namespace latentlens
