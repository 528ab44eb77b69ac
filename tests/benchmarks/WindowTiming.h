#pragma once

#include "core/base/Timing.h"

#include <QEventLoop>
#include <QTimer>

#include <algorithm>
#include <functional>
#include <vector>

namespace latentlens {

inline double millisecondsOf(const std::function<void()> &work)
{
    const Stopwatch clock;
    work();
    return 1000 * clock.seconds();
}

inline double median(std::vector<double> values)
{
    std::ranges::sort(values);
    return values[values.size() / 2];
}

/// Runs the event loop until the condition has held for a moment, and gives its longest stall.
inline double longestStallUntil(const std::function<bool()> &isDone)
{
    QEventLoop loop;
    QTimer timer;
    Stopwatch sinceTick;
    double longest = 0;
    int quietTicks = 0;
    QObject::connect(&timer, &QTimer::timeout, &loop, [&] {
        longest = std::max(longest, 1000 * sinceTick.seconds());
        sinceTick.restart();
        quietTicks = isDone() ? quietTicks + 1 : 0;
        if (quietTicks > 20)
            loop.quit();
    });
    timer.start(2);
    loop.exec();
    return longest;
}

} // namespace latentlens
