#pragma once

#include "widgets/pages/cases/OpenCampaign.h"

#include <QCache>
#include <QImage>

namespace latentlens {

/// The open campaign's pictures, from the project's own copies. It never blocks, and what was asked for last
/// is read first.
class CaseThumbnails : public QObject
{
    Q_OBJECT

public:
    explicit CaseThumbnails(OpenCampaign &campaign);

    /// Null until it has arrived, and if it cannot be read.
    QImage cornerCase(int number) { return thumbnail(2 * number); }
    QImage original(int index) { return thumbnail(2 * index + 1); }
    bool isBusy() const { return m_reader.isBusy() || !m_wanted.empty(); }

signals:
    void arrived();

private:
    QImage thumbnail(int id);
    void readNext();

    OpenCampaign &m_campaign;
    QCache<int, QImage> m_cache;
    std::deque<int> m_wanted;
    JobChannel m_reader;
};

} // namespace latentlens
