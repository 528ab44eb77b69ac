#include "widgets/state/JobQueue.h"

#include <QCoreApplication>
#include <QPointer>
#include <QThreadPool>

namespace latentlens {

void JobQueue::start(std::function<void()> work)
{
    // Not the global pool, which Qt's painting waits for.
    static QPointer<QThreadPool> pool;
    if (!pool) {
        pool = new QThreadPool(QCoreApplication::instance());
        // A channel takes one thread at most, and only while it has work.
        pool->setMaxThreadCount(256);
    }
    pool->start(std::move(work));
}

} // namespace latentlens
