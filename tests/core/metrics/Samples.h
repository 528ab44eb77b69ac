#pragma once

#include "core/base/Parallel.h"
#include "core/base/Progress.h"
#include "core/metrics/algebra/LabelledVectors.h"
#include "tests/support/TestSupport.h"

#include <atomic>

namespace latentlens::test {

/// A set that owns its rows.
struct Samples
{
    RowMatrix vectors;
    std::vector<int> labels;
    std::vector<int> predictions;

    LabelledVectors view() const { return {vectors, labels, predictions}; }
};

RowMatrix matrixOf(int columns, const std::vector<float> &values);
RowMatrix filledMatrix(int rows, int columns, float value);

/// Rows of unit normal noise round one centre a class, in turn. The centres do not depend on the seed.
Samples blobs(int rows, int dimensions, int classCount, std::uint64_t seed, double spread = 4);

/// A network's logits for some images, as make_logits.py wrote them.
Samples readLogits(const std::filesystem::path &stem);

bool sameBits(const RowMatrix &left, const RowMatrix &right);
bool allFinite(const RowMatrix &matrix);
double distanceBetween(const RowMatrix &left, int leftRow, const RowMatrix &right, int rightRow);

template <typename Work>
auto onThreads(int threads, const Work &work)
{
    setThreadBudget(threads);
    auto result = work();
    setThreadBudget(0);
    return result;
}

/// Cancels once it has heard a number of reports.
class CancelAfter : public Progress
{
public:
    explicit CancelAfter(int reports)
        : m_left(reports)
    {
    }

    void report(std::string_view, std::int64_t, std::int64_t) override { --m_left; }
    void checkpoint() override
    {
        if (m_left <= 0)
            throw Error::cancelled();
    }

private:
    std::atomic<int> m_left;
};

} // namespace latentlens::test
