#include "widgets/common/ImageSetView.h"

#include "widgets/common/Controls.h"
#include "widgets/common/Theme.h"
#include "widgets/state/ImageStore.h"
#include "widgets/state/Strings.h"

#include <QPainter>

namespace latentlens {
namespace {

constexpr int pictureHeight = 112;
constexpr int widestPicture = 300;
constexpr int narrowestCell = 150;
constexpr int gap = 4;

QPixmap sideBySide(const std::vector<cv::Mat> &pictures, double pixelRatio)
{
    QList<QRect> places;
    int left = 0;
    for (const cv::Mat &picture : pictures) {
        places.append({left, 0,
                       std::min(widestPicture, pictureHeight * picture.cols / std::max(picture.rows, 1)),
                       pictureHeight});
        left += places.last().width() + gap;
    }
    QPixmap whole(QSize(std::max(left - gap, 1), pictureHeight) * pixelRatio);
    whole.setDevicePixelRatio(pixelRatio);
    whole.fill(Qt::transparent);
    QPainter painter(&whole);
    for (int index = 0; index < places.size(); ++index) {
        if (!pictures[index].empty())
            drawFitted(painter, places[index], toQImage(pictures[index]));
    }
    return whole;
}

} // namespace

ImageSetView::ImageSetView()
{
    setViewMode(IconMode);
    setMovement(Static);
    setResizeMode(Adjust);
    setVerticalScrollMode(ScrollPerPixel);
    setFrameShape(NoFrame);
    setFont(Theme::smallFont());
}

void ImageSetView::setImages(const ImageSet &images)
{
    clear();
    setAccessibleName(qs(images.title));
    int widest = narrowestCell;
    for (const ImageSet::Entry &entry : images.entries) {
        const QPixmap picture = sideBySide(entry.pictures, devicePixelRatio());
        widest = std::max(widest, int(picture.deviceIndependentSize().width()));
        QIcon icon(picture);
        icon.addPixmap(picture, QIcon::Selected);
        (new QListWidgetItem(icon, qs(entry.caption), this))->setToolTip(plainToolTip(qs(entry.caption)));
    }
    setIconSize({widest, pictureHeight});
    const QSize cell(widest + Theme::grid, pictureHeight + 2 * fontMetrics().height() + 2 * Theme::grid);
    setGridSize(cell + QSize(Theme::grid, Theme::grid));
    for (int index = 0; index < count(); ++index)
        item(index)->setSizeHint(cell);
}

} // namespace latentlens
