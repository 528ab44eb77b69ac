#pragma once

#include <QWidget>

namespace latentlens {

/// A few classes with their probabilities.
class PredictionBars : public QWidget
{
public:
    struct Entry
    {
        QString name;
        QColor colour;
        double probability = 0;
    };

    void setEntries(QList<Entry> entries);

protected:
    void paintEvent(QPaintEvent *event) override;

private:
    int lineHeight() const { return fontMetrics().height() + 6; }

    QList<Entry> m_entries;
};

} // namespace latentlens
