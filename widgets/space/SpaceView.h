#pragma once

#include "widgets/common/ClassColours.h"
#include "widgets/space/Cloud.h"

#include <QImage>
#include <QWidget>

#include <functional>
#include <memory>
#include <optional>

namespace latentlens {

/// The point cloud. It shows what it is given and reports what the user points at; it never selects by
/// itself. Setters are cheap, since drawing happens later and in short slices.
///
/// Mouse: the left button uses the tool, the right one orbits, the middle one pans, the wheel zooms.
/// With the orbit tool, Shift and drag pans. With a click, lasso or box, Shift adds and Ctrl subtracts.
/// Keys: arrows orbit, Shift and arrows pan, + and - zoom, F frames the selection, Home resets the view.
class SpaceView : public QWidget
{
    Q_OBJECT

public:
    enum class Tool { Orbit, Lasso, Box };
    Q_ENUM(Tool)
    enum class Combine { Replace, Add, Subtract };
    Q_ENUM(Combine)

    /// Must not block. It may return a null image for now; call thumbnailsArrived() when there are more.
    using ThumbnailSource = std::function<QImage(int point)>;
    /// Plain text for the hover card. Its first line is the heading.
    using Describer = std::function<QString(int point)>;

    explicit SpaceView(QWidget *parent = nullptr);
    ~SpaceView() override;

    /// Frames the new cloud unless the user has moved the camera; call resetView() after a change of
    /// projection. Masks and scores stay. Points past their end are visible, not selected and without a
    /// score.
    void setCloud(std::shared_ptr<const Cloud> cloud);
    /// An empty mask shows every point.
    void setVisibleMask(PointMask visible);
    /// While any visible point is selected, the others are dimmed.
    void setSelectionMask(PointMask selected);
    /// -1 for none.
    void setCurrentPoint(int point);

    void setColourBy(ColourBy colourBy);
    void setClassColours(const ClassColours &colours);
    /// For the legend, by set index.
    void setGroups(GroupLooks groups);
    void setSetNames(const QStringList &names);
    /// NaN where a point has none. The name heads the legend.
    void setScores(const std::vector<float> &scores, const QString &name);

    /// Where labels compete for room, selected and coloured classes win, and then the earlier ones.
    /// The centroid of a class whose points are all hidden is hidden too.
    void setCentroids(std::vector<Centroid> centroids);
    void setShellsShown(bool shown);
    /// A line shows with the point that it leads to. While there is a selection, only its lines show.
    void setLinks(std::vector<Link> links);
    /// Crosses for misclassified points. On at first.
    void setErrorsMarked(bool marked);
    /// Thumbnails in place of points when close. On at first.
    void setThumbnailsShown(bool shown);
    /// The plane x = 0.
    void setBoundaryShown(bool shown);
    /// Plain text at the foot of the view, which adds how many points it shows.
    void setCaption(const QString &caption);

    void setThumbnailSource(ThumbnailSource source);
    void setDescriber(Describer describer);

    /// 2 or 3. In 2D, z is ignored. Without OpenGL the view stays in 2D.
    void setDimensions(int dimensions);
    int dimensions() const;
    void setTool(Tool tool);
    Tool tool() const;

    /// The line that says why the view is in 2D; empty while OpenGL is in use.
    QString fallbackReason() const;

    /// Every visible point with the labels, legend and caption, at `scale` pixels to one of the widget's.
    QImage picture(double scale = 2);

    /// Empty for a point that is hidden or behind the camera.
    std::optional<QPointF> screenPosition(int point) const;
    /// What a click there would give, or -1.
    int pointAt(const QPointF &position) const;
    /// The points of the frame on screen, those outside its edges included.
    int pointsDrawn() const;
    /// How often the cloud has been drawn. Hovering and overlays do not add to it.
    int framesDrawn() const;
    /// Whether the frame on screen is up to date and holds every visible point.
    bool isAtRest() const;
    /// Draws and shows a frame before it returns: a thinned one while the camera moves, else a whole one.
    void drawNow();
    /// The caption as shown, with the count of points and any sampling.
    QString statusText() const;
    /// Where the centroids' names are, by class, and the thumbnails, by point.
    QList<std::pair<int, QRectF>> labelPlaces() const;
    QList<std::pair<int, QRectF>> thumbnailPlaces() const;

    QSize sizeHint() const override;

public slots:
    void resetView();
    /// Frames all visible points when none is selected.
    void frameSelection();
    void thumbnailsArrived();

signals:
    /// -1 when the pointer leaves a point.
    void pointHovered(int point);
    /// -1 for a click on the background.
    void pointClicked(int point, latentlens::SpaceView::Combine combine);
    /// The visible points inside a lasso or box, ascending, those behind others included.
    void pointsEnclosed(const std::vector<int> &points, latentlens::SpaceView::Combine combine);
    /// A click on a centroid's name.
    void centroidClicked(int classIndex, latentlens::SpaceView::Combine combine);

protected:
    void paintEvent(QPaintEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;
    void mousePressEvent(QMouseEvent *event) override;
    void mouseMoveEvent(QMouseEvent *event) override;
    void mouseReleaseEvent(QMouseEvent *event) override;
    void wheelEvent(QWheelEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;
    void leaveEvent(QEvent *event) override;
    bool event(QEvent *event) override;

private:
    class Private;
    std::unique_ptr<Private> m_private;
};

} // namespace latentlens
