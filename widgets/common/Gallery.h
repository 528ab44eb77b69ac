#pragma once

#include "widgets/common/ClassColours.h"

#include <QAbstractScrollArea>

class QAbstractItemModel;

namespace latentlens {

/// A grid of thumbnails over a model with SampleList's roles. Unlike QListView it keeps nothing for each row,
/// so a million rows cost what a screenful does.
class Gallery : public QAbstractScrollArea
{
    Q_OBJECT

public:
    explicit Gallery(QAbstractItemModel &model);

    void setClassColours(const ClassColours &colours);
    /// Room for so many pictures side by side, over one caption. The second is the model's partner.
    void setPicturesPerCell(int count);
    /// Scrolls to it. -1 for none.
    void setCurrentRow(int row);
    QRect cellRect(int row) const;
    /// How many cells have been painted so far.
    int cellsPainted() const { return m_cellsPainted; }

signals:
    void rowChosen(int row);
    /// By Space, or a double click.
    void rowOpened(int row);
    /// By Delete, or a click with Ctrl.
    void rowDropped(int row);

protected:
    QRect pictureRect(int row, int picture) const;
    virtual void paintCell(QPainter &painter, int row) const;
    int rowAt(const QPoint &position) const;
    const ClassColours &classColours() const { return m_colours; }

    void paintEvent(QPaintEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;
    void mousePressEvent(QMouseEvent *event) override;
    void mouseDoubleClickEvent(QMouseEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;
    void wheelEvent(QWheelEvent *event) override;
    bool viewportEvent(QEvent *event) override;

private:
    int columns() const;
    QSize cellSize() const;
    int picturesWidth() const;
    void updateRange();
    void zoom(int steps);

    QAbstractItemModel &m_model;
    ClassColours m_colours;
    int m_side = 56;
    int m_pictures = 1;
    int m_current = -1;
    int m_cellsPainted = 0;
};

} // namespace latentlens
