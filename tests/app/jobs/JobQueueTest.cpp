#include "widgets/state/JobChannel.h"

#include "core/base/Leaving.h"
#include "tests/support/TestSupport.h"

#include <QCoreApplication>

#include <atomic>
#include <future>

using namespace latentlens;
using namespace latentlens::test;

namespace {

/// Waits for the jobs so far, and delivers what they posted. An event loop would do, but the thread sanitizer
/// cannot see the locks inside Qt's.
void finish(JobChannel &queue)
{
    const auto reached = std::make_shared<std::promise<void>>();
    std::promise<void> delivered;
    queue.submit({}, [reached, held = delivered.get_future().share()](Context &) {
        reached->set_value();
        held.wait();
        return JobChannel::Delivery();
    });
    reached->get_future().wait();
    QCoreApplication::sendPostedEvents();
    delivered.set_value();
}

void waitUntil(const std::function<bool()> &holds)
{
    while (!holds())
        std::this_thread::yield();
}

JobChannel::Delivery countUntilCancelled(Context &context)
{
    for (std::int64_t step = 1;; ++step) {
        context.report("Counting", step, 0);
        context.checkpoint();
        std::this_thread::yield();
    }
}

/// Writes down what reaches the window's thread.
struct Listener
{
    Listener()
    {
        QObject::connect(&queue, &JobChannel::failed, [this](const Error &error) { heard << error.what(); });
        QObject::connect(&queue, &JobChannel::shown, [this](const QString &verb, const ResultPointer &soFar) {
            heard << verb + ' ' + soFar->json.c_str();
        });
    }

    JobChannel::Work saying(const QString &text)
    {
        return [this, text](Context &context) {
            context.checkpoint();
            return [this, text] { heard << text; };
        };
    }

    QStringList heard;
    JobChannel queue;
};

} // namespace

class JobQueueTest : public QObject
{
    Q_OBJECT

private slots:
    void workIsDoneElsewhereAndDeliveredHere()
    {
        JobChannel queue;
        std::thread::id worked;
        std::thread::id delivered;
        const auto work = [&](Context &) {
            worked = std::this_thread::get_id();
            return [&] { delivered = std::this_thread::get_id(); };
        };
        queue.submit({}, work, "analyze");
        QCOMPARE(queue.unfinished("analyze"), 1);
        finish(queue);
        QCOMPARE(queue.unfinished("analyze"), 0);
        QVERIFY(worked != std::thread::id() && worked != std::this_thread::get_id());
        QVERIFY(delivered == std::this_thread::get_id());
    }

    void jobsKeepTheirOrderPastAFailure()
    {
        Listener window;
        const auto failing = [](Context &context) -> JobChannel::Delivery {
            context.show({.json = "half"});
            throw Error(Error::Kind::Input, {}, "Broken.", {});
        };
        window.queue.submit({}, window.saying("first"));
        window.queue.submit({}, failing, "fuzz");
        window.queue.submit({}, window.saying("last"));
        finish(window.queue);
        QCOMPARE(window.heard, QStringList({"first", "fuzz half", "Broken.", "last"}));
    }

    void cancellingStopsRunningAndWaitingJobsButNoLaterOne()
    {
        Listener window;
        window.queue.submit({}, countUntilCancelled);
        window.queue.submit({}, window.saying("waiting"));
        waitUntil([&] { return window.queue.status().done > 100; });
        QCOMPARE(window.queue.status().stage, "Counting");
        window.queue.cancel();
        window.queue.submit({}, window.saying("later"));
        finish(window.queue);
        QCOMPARE(window.heard, QStringList({"Cancelled.", "Cancelled.", "later"}));
    }

    void onlyTheNewestRequestIsHeard()
    {
        Listener window;
        window.queue.submit({}, countUntilCancelled);
        for (int request = 1; request <= 200; ++request)
            window.queue.replace({}, window.saying(QString::number(request)));
        finish(window.queue);
        QCOMPARE(window.heard, QStringList{"200"});
    }

    void aPauseHoldsTheWorkAtItsCheckpoint()
    {
        JobChannel queue;
        queue.setPaused(true);
        queue.submit({}, countUntilCancelled);
        waitUntil([&] { return queue.status().done > 0; });
        QTest::qSleep(20);
        QCOMPARE(queue.status().done, 1);
        queue.setPaused(false);
        waitUntil([&] { return queue.status().done > 1; });
    }

    void workLearnsThatTheWindowIsLeaving()
    {
        for (const bool abandons : {false, true}) {
            std::atomic<bool> leaving = !abandons;
            JobChannel queue;
            queue.submit({}, [&](Context &context) {
                errorOf([&] { countUntilCancelled(context); });
                leaving = isLeaving(context);
                return JobChannel::Delivery();
            });
            abandons ? queue.abandon() : queue.cancel();
            finish(queue);
            QCOMPARE(leaving.load(), abandons);
        }
    }

    void closingEndsAPausedJob()
    {
        std::string ending;
        {
            JobChannel queue;
            queue.setPaused(true);
            queue.submit({}, [&](Context &context) {
                ending = errorOf([&] { countUntilCancelled(context); });
                return JobChannel::Delivery();
            });
        }
        QCOMPARE(ending, "Cancelled.");
    }
};

LATENTLENS_TEST(JobQueueTest)
#include "JobQueueTest.moc"
