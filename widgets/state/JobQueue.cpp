#include "widgets/state/JobQueue.h"

#include "core/base/Leaving.h"
#include "core/store/LoadedStudy.h"
#include "widgets/state/Strings.h"

namespace latentlens {

class JobQueue::JobContext : public Context, public MayLeave
{
public:
    JobContext(JobQueue &queue, const Job &job)
        : m_queue(queue)
        , m_number(job.number)
        , m_verb(job.verb)
    {
    }

    void report(std::string_view stage, std::int64_t done, std::int64_t total) override
    {
        const std::scoped_lock lock(m_queue.m_mutex);
        m_queue.m_status = {qs(stage), done, total, qs(m_queue.m_timeLeft.update(stage, done, total))};
    }

    void checkpoint() override
    {
        std::unique_lock lock(m_queue.m_mutex);
        m_queue.m_wake.wait(lock, [&] { return !m_queue.m_paused; });
        if (m_number <= m_queue.m_cancelledUpTo)
            throw Error::cancelled();
    }

    bool isLeaving() const override
    {
        const std::scoped_lock lock(m_queue.m_mutex);
        return m_number <= m_queue.m_abandonedUpTo;
    }

    bool wantsPartialResults() const override { return true; }

    void publish(const LoadedStudy &partial) override
    {
        m_queue.deliver(m_number, [&queue = m_queue, study = std::make_shared<const LoadedStudy>(partial)] {
            emit queue.published(study);
        });
    }

    void show(const Result &soFar) override
    {
        m_queue.deliver(m_number,
                        [&queue = m_queue, verb = m_verb, result = std::make_shared<const Result>(soFar)] {
                            emit queue.shown(verb, result);
                        });
    }

private:
    JobQueue &m_queue;
    std::uint64_t m_number;
    QString m_verb;
};

JobQueue::JobQueue(QObject *parent)
    : QObject(parent)
    , m_thread([this] { serve(); })
{
}

JobQueue::~JobQueue()
{
    cancel();
    {
        const std::scoped_lock lock(m_mutex);
        m_closing = true;
    }
    m_wake.notify_all();
    m_thread.join();
}

void JobQueue::submit(const QString &title, Work work, const QString &verb)
{
    {
        const std::scoped_lock lock(m_mutex);
        m_waiting.push_back({++m_lastNumber, title, std::move(work), verb});
        if (m_unfinished == 0)
            m_status = {title};
    }
    m_wake.notify_all();
    m_verbs.append(verb);
    if (++m_unfinished == 1)
        emit busyChanged();
    if (!verb.isEmpty())
        emit verbChanged(verb);
}

void JobQueue::replace(const QString &title, Work work)
{
    abandon();
    submit(title, [work = std::move(work)](Context &context) {
        context.checkpoint();
        return work(context);
    });
}

void JobQueue::abandon()
{
    {
        const std::scoped_lock lock(m_mutex);
        m_abandonedUpTo = m_lastNumber;
    }
    cancel();
}

void JobQueue::cancel()
{
    {
        const std::scoped_lock lock(m_mutex);
        m_cancelledUpTo = m_lastNumber;
    }
    setPaused(false);
}

void JobQueue::setPaused(bool paused)
{
    {
        const std::scoped_lock lock(m_mutex);
        m_paused = paused;
        m_timeLeft = {};
    }
    m_wake.notify_all();
}

bool JobQueue::isPaused() const
{
    const std::scoped_lock lock(m_mutex);
    return m_paused;
}

JobQueue::Status JobQueue::status() const
{
    const std::scoped_lock lock(m_mutex);
    return m_status;
}

void JobQueue::serve()
{
    while (true) {
        std::unique_lock lock(m_mutex);
        m_wake.wait(lock, [&] { return m_closing || !m_waiting.empty(); });
        if (m_waiting.empty())
            return;
        const Job job = std::move(m_waiting.front());
        m_waiting.pop_front();
        m_status = {job.title};
        lock.unlock();
        runJob(job);
    }
}

void JobQueue::runJob(const Job &job)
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

void JobQueue::deliver(std::uint64_t number, const Delivery &delivery)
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
