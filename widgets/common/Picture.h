#pragma once

#include "widgets/common/Controls.h"

#include <QPainter>

namespace latentlens {

/// One image, as large as fits. Its layout keeps it square.
class Picture : public QWidget
{
public:
    Picture()
    {
        QSizePolicy policy(QSizePolicy::Preferred, QSizePolicy::Preferred);
        policy.setHeightForWidth(true);
        setSizePolicy(policy);
    }

    const QImage &image() const { return m_image; }
    void setImage(const QImage &image)
    {
        m_image = image;
        update();
    }

    int heightForWidth(int width) const override { return width; }

protected:
    void paintEvent(QPaintEvent *) override
    {
        QPainter painter(this);
        drawFitted(painter, rect(), m_image);
    }

private:
    QImage m_image;
};

} // namespace latentlens
