#include "core/base/Parallel.h"

#include "core/base/System.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace latentlens {
namespace {

std::atomic<int> chosenBudget = 0;
thread_local bool insideLoop = false;

} // namespace

int threadBudget()
{
    static const int cores = usableCores();
    const int chosen = chosenBudget;
    return chosen > 0 ? chosen : cores;
}

void setThreadBudget(int threads)
{
    chosenBudget = threads;
}

void parallelFor(std::int64_t count, std::int64_t grain,
                 const std::function<void(std::int64_t, std::int64_t)> &body)
{
    grain = std::max<std::int64_t>(grain, 1);
    const std::int64_t pieces = (count + grain - 1) / grain;
    const std::int64_t threads = insideLoop ? 1 : std::min<std::int64_t>(threadBudget(), pieces);
    std::atomic<std::int64_t> nextPiece = 0;
    std::exception_ptr failure;
    std::once_flag failed;

    const auto work = [&] {
        const bool wasInside = std::exchange(insideLoop, insideLoop || threads > 1);
        try {
            for (std::int64_t piece = nextPiece++; piece < pieces; piece = nextPiece++)
                body(piece * grain, std::min(count, (piece + 1) * grain));
        } catch (...) {
            nextPiece = pieces;
            std::call_once(failed, [&] { failure = std::current_exception(); });
        }
        insideLoop = wasInside;
    };
    {
        std::vector<std::jthread> helpers;
        for (std::int64_t i = 1; i < threads; ++i)
            helpers.emplace_back(work);
        work();
    }
    if (failure)
        std::rethrow_exception(failure);
}

} // namespace latentlens
