#include "widgets/charts/ChartParts.h"

#include "widgets/common/Theme.h"

#include <qcustomplot.h>

#include <cmath>

namespace latentlens::charts {
namespace {

template <typename Base>
class Ticker : public Base
{
public:
    explicit Ticker(bool percent)
        : m_percent(percent)
    {
    }

protected:
    QString getTickLabel(double tick, const QLocale &, QChar, int) override
    {
        constexpr int digits = 6;
        return m_percent ? formatNumber(100 * tick, digits) + '%' : formatNumber(tick, digits);
    }

private:
    bool m_percent;
};

} // namespace

QString formatNumber(double value, int digits)
{
    if (std::isnan(value))
        return "no data";
    if (std::isinf(value))
        return value > 0 ? "∞" : "-∞";
    const double size = std::abs(value);
    if (size < 1e9 && (value == std::round(value) || size >= std::pow(10, digits)))
        return QLocale(QLocale::English).toString(qlonglong(std::llround(value)));
    return QString::number(value, 'g', digits);
}

QString formatPercent(double fraction)
{
    if (!std::isfinite(fraction))
        return formatNumber(fraction);
    // Nearly all must not read as all.
    const int digits = fraction > 0.999 && fraction < 1 ? 6 : 3;
    return formatNumber(100 * fraction, digits) + '%';
}

void setTicks(QCPAxis &axis, int pixels, bool percent, bool whole)
{
    QSharedPointer<QCPAxisTicker> ticker = QSharedPointer<Ticker<QCPAxisTicker>>::create(percent);
    if (axis.scaleType() == QCPAxis::stLogarithmic)
        ticker = QSharedPointer<Ticker<QCPAxisTickerLog>>::create(percent);
    const int spacing = lineHeight() * (axis.orientation() == Qt::Horizontal ? 5 : 3);
    const int count = std::max(2, pixels / spacing);
    ticker->setTickCount(count);
    // Steps of 2.5 or under 1 would name versions and epochs that do not exist.
    if (const double step = axis.range().size() / count; whole && step < 5) {
        const auto fixed = QSharedPointer<Ticker<QCPAxisTickerFixed>>::create(percent);
        fixed->setTickStep(step <= 1 ? 1 : step <= 2 ? 2 : 5);
        ticker = fixed;
    }
    axis.setTicker(ticker);
}

void setRangeFromTop(QCPAxis &axis, double top, double bottom, int pixels)
{
    const double pixel = (bottom - top) / std::max(pixels, 1);
    axis.setRangeReversed(true);
    axis.setRange(top - pixel, bottom - pixel);
}

int lineHeight()
{
    return QFontMetrics(Theme::smallFont()).height();
}

bool isActivationKey(int key)
{
    return key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Space;
}

} // namespace latentlens::charts
