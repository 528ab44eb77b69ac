#pragma once

#include "core/analyses/Analysis.h"
#include "core/base/Error.h"
#include "core/base/Timing.h"

#include <QObject>

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace latentlens {

using ResultPointer = std::shared_ptr<const Result>;

/// An owner's line into the JobQueue. It runs blocking work in order, or lets the newest win, and cancels
/// when it dies. Everything but the work happens on the window's thread.
class JobChannel : public QObject
{
    Q_OBJECT

public:
    /// The work returns what to do with its result, which may be nothing.
    using Delivery = std::function<void()>;
    using Work = std::function<Delivery(Context &)>;

    struct Status
    {
        QString stage;
        std::int64_t done = 0;
        std::int64_t total = 0;
        QString timeLeft;
    };

    explicit JobChannel(QObject *parent = nullptr);
    /// Cancels what can be cancelled, and waits for the rest.
    ~JobChannel() override;

    /// The verb, if one is given, names the job in the signals.
    void submit(const QString &title, Work work, const QString &verb = {});
    /// The newest request wins: earlier ones stop, and nothing more is heard of them.
    void replace(const QString &title, Work work);
    void abandon();
    /// Each job then fails as cancelled, unless it has already finished or never checks.
    void cancel();
    void setPaused(bool paused);

    bool isBusy() const { return m_unfinished > 0; }
    /// How many jobs of the verb are waiting or running.
    int unfinished(const QString &verb) const { return int(m_verbs.count(verb)); }
    bool isPaused() const;
    Status status() const;

signals:
    void busyChanged();
    /// A job of the verb was queued, or has ended in any way.
    void verbChanged(const QString &verb);
    void shown(const QString &verb, const latentlens::ResultPointer &soFar);
    void failed(const latentlens::Error &error);
    void published(const std::shared_ptr<const latentlens::LoadedStudy> &partial);

private:
    class JobContext;

    struct Job
    {
        std::uint64_t number = 0;
        QString title;
        Work work;
        QString verb;
    };

    void serve();
    void runJob(const Job &job);
    void deliver(std::uint64_t number, const Delivery &delivery);

    int m_unfinished = 0;
    QStringList m_verbs;
    std::uint64_t m_lastNumber = 0;
    std::uint64_t m_abandonedUpTo = 0;

    mutable std::mutex m_mutex;
    std::condition_variable m_wake;
    std::deque<Job> m_waiting;
    std::uint64_t m_cancelledUpTo = 0;
    bool m_paused = false;
    bool m_isServed = false;
    Status m_status;
    TimeLeft m_timeLeft;
};

} // namespace latentlens
