#pragma once

#include "widgets/state/JobChannel.h"
#include "widgets/state/Snapshot.h"

#include <QCache>
#include <QImage>

namespace cv {
class Mat;
}

namespace latentlens {

class TableImages;
struct DecodedImage;

/// The images of a snapshot as the model saw them, read from their data sets on any thread.
class ImageSource
{
public:
    explicit ImageSource(SnapshotPointer snapshot);

    cv::Mat fitted(int point, Progress &progress);
    /// Neither cropped nor resized.
    cv::Mat whole(int point, Progress &progress);

private:
    struct OpenedSet
    {
        std::shared_ptr<const TableImages> images;
        std::optional<Error> failure;
    };

    DecodedImage decoded(int point, Progress &progress);

    SnapshotPointer m_snapshot;
    std::mutex m_mutex;
    std::vector<OpenedSet> m_sets;
};

/// Thumbnails that never block. What was asked for last is read first.
class ImageStore : public QObject
{
    Q_OBJECT

public:
    ImageStore();

    void setSnapshot(const SnapshotPointer &snapshot);
    bool hasImages() const { return m_source != nullptr; }
    std::shared_ptr<ImageSource> source() const { return m_source; }

    /// Null until it has arrived, and if there is none.
    QImage thumbnail(int point);
    /// Why there is none, once that is known.
    QString problem(int point) const;
    JobChannel &reader() { return m_reader; }

signals:
    void arrived();

private:
    struct Thumbnail
    {
        QImage image;
        QString problem;
    };

    static Thumbnail read(ImageSource &source, int point, Progress &progress);
    void readNext();

    SnapshotPointer m_snapshot;
    std::shared_ptr<ImageSource> m_source;
    QCache<int, Thumbnail> m_cache;
    std::deque<int> m_wanted;
    JobChannel m_reader;
};

QImage toQImage(const cv::Mat &greyOrRgb);

} // namespace latentlens
