#include "widgets/state/JobChannel.h"

#include "core/base/Leaving.h"
#include "core/store/LoadedStudy.h"
#include "widgets/state/JobQueue.h"
#include "widgets/state/Strings.h"

namespace latentlens {

class JobChannel::JobContext : public Context, public MayLeave
{
public:
    JobContext(JobChannel &channel, const Job &job)
        : m_channel(channel)
        , m_number(job.number)
        , m_verb(job.verb)
    {
    }

    void report(std::string_view stage, std::int64_t done, std::int64_t total) override
    {
        const std::scoped_lock lock(m_channel.m_mutex);
        m_channel.m_status = {qs(stage), done, total, qs(m_channel.m_timeLeft.update(stage, done, total))};
    }

    void checkpoint() override
    {
        std::unique_lock lock(m_channel.m_mutex);
        m_channel.m_wake.wait(lock, [&] { return !m_channel.m_paused; });
        if (m_number <= m_channel.m_cancelledUpTo)
            throw Error::cancelled();
    }

    bool isLeaving() const override
    {
        const std::scoped_lock lock(m_channel.m_mutex);
        return m_number <= m_channel.m_abandonedUpTo;
    }

    bool wantsPartialResults() const override { return true; }

    void publish(const LoadedStudy &partial) override
    {
        m_channel.deliver(m_number, [&channel = m_channel, study = std::make_shared<const LoadedStudy>(
                                                               partial)] { emit channel.published(study); });
    }

    void show(const Result &soFar) override
    {
        m_channel.deliver(
            m_number, [&channel = m_channel, verb = m_verb, result = std::make_shared<const Result>(soFar)] {
                emit channel.shown(verb, result);
            });
    }

private:
    JobChannel &m_channel;
    std::uint64_t m_number;
    QString m_verb;
};

JobChannel::JobChannel(QObject *parent)
    : QObject(parent)
{
}

JobChannel::~JobChannel()
{
    cancel();
    std::unique_lock lock(m_mutex);
    m_wake.wait(lock, [&] { return !m_isServed; });
}

void JobChannel::submit(const QString &title, Work work, const QString &verb)
{
    {
        const std::scoped_lock lock(m_mutex);
        m_waiting.push_back({++m_lastNumber, title, std::move(work), verb});
        if (m_unfinished == 0)
            m_status = {title};
        if (!std::exchange(m_isServed, true))
            JobQueue::start([this] { serve(); });
    }
    m_verbs.append(verb);
    if (++m_unfinished == 1)
        emit busyChanged();
    if (!verb.isEmpty())
        emit verbChanged(verb);
}

void JobChannel::replace(const QString &title, Work work)
{
    abandon();
    submit(title, [work = std::move(work)](Context &context) {
        context.checkpoint();
        return work(context);
    });
}

void JobChannel::abandon()
{
    {
        const std::scoped_lock lock(m_mutex);
        m_abandonedUpTo = m_lastNumber;
    }
    cancel();
}

void JobChannel::cancel()
{
    {
        const std::scoped_lock lock(m_mutex);
        m_cancelledUpTo = m_lastNumber;
    }
    setPaused(false);
}

void JobChannel::setPaused(bool paused)
{
    {
        const std::scoped_lock lock(m_mutex);
        m_paused = paused;
        m_timeLeft = {};
    }
    m_wake.notify_all();
}

bool JobChannel::isPaused() const
{
    const std::scoped_lock lock(m_mutex);
    return m_paused;
}

JobChannel::Status JobChannel::status() const
{
    const std::scoped_lock lock(m_mutex);
    return m_status;
}

void JobChannel::serve()
{
    while (true) {
        std::unique_lock lock(m_mutex);
        if (m_waiting.empty()) {
            m_isServed = false;
            return m_wake.notify_all();
        }
        const Job job = std::move(m_waiting.front());
        m_waiting.pop_front();
        m_status = {job.title};
        lock.unlock();
        runJob(job);
    }
}

void JobChannel::runJob(const Job &job)
{
    JobContext context(*this, job);
    try {
        deliver(job.number, job.work(context));
    } catch (...) {
        deliver(job.number, [this, error = currentError()] { emit failed(error); });
    }
    QMetaObject::invokeMethod(
        this,
        [this] {
            const QString verb = m_verbs.takeFirst();
            if (--m_unfinished == 0) {
                setPaused(false);
                emit busyChanged();
            }
            if (!verb.isEmpty())
                emit verbChanged(verb);
        },
        Qt::QueuedConnection);
}

void JobChannel::deliver(std::uint64_t number, const Delivery &delivery)
{
    QMetaObject::invokeMethod(
        this,
        [this, number, delivery] {
            if (delivery && number > m_abandonedUpTo)
                delivery();
        },
        Qt::QueuedConnection);
}

} // namespace latentlens
