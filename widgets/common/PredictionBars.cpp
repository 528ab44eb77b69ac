#include "widgets/common/PredictionBars.h"

#include "core/analyses/Result.h"
#include "widgets/common/Theme.h"
#include "widgets/state/Strings.h"

#include <QPainter>

namespace latentlens {

void PredictionBars::setEntries(QList<Entry> entries)
{
    m_entries = std::move(entries);
    setFixedHeight(int(m_entries.size()) * lineHeight());
    update();
}

void PredictionBars::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    painter.setPen(Theme::colour(Theme::Role::Text));
    const int figureWidth = fontMetrics().horizontalAdvance(" 100.00%");
    for (QRect line(0, 0, width(), lineHeight() - 2); const Entry &entry : m_entries) {
        const QRect bar(0, line.bottom() - 2, width(), 3);
        painter.fillRect(bar, Theme::colour(Theme::Role::Hover));
        painter.fillRect(QRect(bar.topLeft(), QSize(int(entry.probability * width()), bar.height())),
                         entry.colour);
        painter.drawText(line, Qt::AlignLeft,
                         fontMetrics().elidedText(entry.name, Qt::ElideMiddle, width() - figureWidth));
        painter.drawText(line, Qt::AlignRight, qs(formatValue(entry.probability, ValueFormat::Share)));
        line.translate(0, lineHeight());
    }
}

} // namespace latentlens
