#include "core/metrics/algebra/ClassRows.h"

#include "core/base/Parallel.h"
#include "core/metrics/algebra/Kernels.h"

#include <algorithm>
#include <numeric>

namespace latentlens {

ClassRows::ClassRows(std::span<const int> classes, int classCount)
    : m_rows(classes.size())
{
    for (const int classIndex : classes)
        classCount = std::max(classCount, classIndex + 1);
    const auto slot = [&](int classIndex) { return classIndex < 0 ? classCount : classIndex; };
    m_starts.assign(classCount + 2, 0);
    for (const int classIndex : classes)
        ++m_starts[slot(classIndex) + 1];
    std::partial_sum(m_starts.begin(), m_starts.end(), m_starts.begin());
    std::vector<std::int32_t> next = m_starts;
    for (std::size_t row = 0; row < classes.size(); ++row)
        m_rows[next[slot(classes[row])]++] = std::int32_t(row);
}

RowList ClassRows::of(int classIndex) const
{
    if (classIndex >= classCount())
        return {};
    const int slot = classIndex < 0 ? classCount() : classIndex;
    return RowList(m_rows).subspan(m_starts[slot], m_starts[slot + 1] - m_starts[slot]);
}

RowMatrix gatherRows(const RowsView &vectors, RowList rows)
{
    RowMatrix gathered(std::ssize(rows), vectors.cols());
    for (Eigen::Index i = 0; i < gathered.rows(); ++i)
        gathered.row(i) = vectors.row(rows[i]);
    return gathered;
}

Eigen::RowVectorXd meanOfRows(const RowsView &vectors, RowList rows)
{
    const std::int64_t count = std::ssize(rows);
    const std::int64_t grain = std::max<std::int64_t>(4096, count / 64);
    RowMatrixD sums = RowMatrixD::Zero((count + grain - 1) / grain, vectors.cols());
    parallelFor(count, grain, [&](std::int64_t begin, std::int64_t end) {
        Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(vectors.cols());
        for (std::int64_t i = begin; i < end; ++i)
            sum += vectors.row(rows[i]).cast<double>();
        sums.row(begin / grain) = sum;
    });
    return sums.colwise().sum() / double(count);
}

Eigen::RowVectorXd meanOfRows(const RowsView &vectors)
{
    return meanOfRows(vectors, firstRows(vectors.rows()));
}

RowMatrixD centredRows(const RowsView &vectors, RowList rows, const Eigen::RowVectorXd &centre)
{
    RowMatrixD centred(std::ssize(rows), vectors.cols());
    for (Eigen::Index i = 0; i < centred.rows(); ++i)
        kernels().subtractInDouble(vectors.row(rows[i]).data(), centre.data(), centre.size(),
                                   centred.row(i).data());
    return centred;
}

std::vector<std::int32_t> firstRows(std::int64_t count)
{
    std::vector<std::int32_t> rows(count);
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
}

} // namespace latentlens
