#include "widgets/pages/cases/CaseThumbnails.h"

#include "widgets/state/ImageStore.h"

namespace latentlens {
namespace {

constexpr int largestSide = 224;
constexpr int cacheKilobytes = 128 * 1024;
constexpr std::size_t mostWanted = 2000;
constexpr double secondsPerRound = 0.02;

QImage read(const CampaignImages &images, int id)
{
    try {
        const QImage image = toQImage(id % 2 == 0 ? images.cornerCase(id / 2) : images.original(id / 2));
        return std::max(image.width(), image.height()) > largestSide
                   ? image.scaled(largestSide, largestSide, Qt::KeepAspectRatio, Qt::SmoothTransformation)
                   : image;
    } catch (const std::exception &) {
        return {}; // The inspector says why.
    }
}

} // namespace

CaseThumbnails::CaseThumbnails(OpenCampaign &campaign)
    : m_campaign(campaign)
    , m_cache(cacheKilobytes)
{
    connect(&m_reader, &JobChannel::busyChanged, this, &CaseThumbnails::readNext);
    connect(&campaign, &OpenCampaign::casesChanged, this, [this](const auto &before) {
        if (before && m_campaign.images())
            return;
        m_reader.abandon();
        m_cache.clear();
        m_wanted.clear();
    });
}

QImage CaseThumbnails::thumbnail(int id)
{
    if (const QImage *cached = m_cache.object(id))
        return *cached;
    if (!m_campaign.images())
        return {};
    m_wanted.push_front(id);
    m_wanted.resize(std::min(m_wanted.size(), mostWanted));
    // Later, so that one round takes all that a repaint asks for.
    if (m_wanted.size() == 1)
        QMetaObject::invokeMethod(this, &CaseThumbnails::readNext, Qt::QueuedConnection);
    return {};
}

void CaseThumbnails::readNext()
{
    if (m_reader.isBusy() || m_wanted.empty())
        return;
    // What a round leaves out is asked for again by the repaint that follows it, if it is still in view.
    m_reader.submit(
        {}, [this, images = m_campaign.images(), wanted = std::exchange(m_wanted, {})](Context &) {
            std::map<int, QImage> round;
            const Stopwatch clock;
            for (std::size_t i = 0; i < wanted.size() && (i == 0 || clock.seconds() < secondsPerRound); ++i) {
                if (!round.contains(wanted[i]))
                    round[wanted[i]] = read(*images, wanted[i]);
            }
            return [this, round] {
                for (const auto &[id, image] : round)
                    m_cache.insert(id, new QImage(image), 1 + image.sizeInBytes() / 1024);
                std::erase_if(m_wanted, [&](int id) { return m_cache.contains(id); });
                emit arrived();
            };
        });
}

} // namespace latentlens
