#pragma once

#include <QWidget>

namespace latentlens {

/// A row of equal places for a few images, each with a caption.
class ImageStrip : public QWidget
{
    Q_OBJECT

public:
    struct Item
    {
        QImage image;
        QString caption;
        QString toolTip;
        QString name; ///< Stands in for a missing image.
    };

    ImageStrip(int places, int side);

    void setItems(QList<Item> items);
    const QList<Item> &items() const { return m_items; }

signals:
    void clicked(int index);

protected:
    void paintEvent(QPaintEvent *event) override;
    void mousePressEvent(QMouseEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;
    bool event(QEvent *event) override;

private:
    QRect placeOf(int index) const;
    int indexAt(const QPoint &position) const;

    int m_places;
    int m_side;
    int m_cursor = 0;
    QList<Item> m_items;
};

} // namespace latentlens
