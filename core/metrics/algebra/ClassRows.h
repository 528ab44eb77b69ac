#pragma once

#include "core/metrics/algebra/LabelledVectors.h"

#include <vector>

namespace latentlens {

using RowList = std::span<const std::int32_t>;

/// The rows of each class, in their order.
class ClassRows
{
public:
    /// There are at least `classCount` classes, and more if the rows name them.
    explicit ClassRows(std::span<const int> classes, int classCount = 0);

    int classCount() const { return int(m_starts.size()) - 2; }
    /// Empty for a class past the last; the rows without a class for noClass.
    RowList of(int classIndex) const;
    /// Class after class.
    RowList withClass() const { return RowList(m_rows).first(m_starts[classCount()]); }

private:
    std::vector<std::int32_t> m_rows;
    std::vector<std::int32_t> m_starts;
};

RowMatrix gatherRows(const RowsView &vectors, RowList rows);

template <typename T>
std::vector<T> gather(std::span<const T> values, RowList rows)
{
    std::vector<T> gathered;
    gathered.reserve(rows.size());
    for (const std::int32_t row : rows)
        gathered.push_back(values[row]);
    return gathered;
}

/// Summed in double precision, with the same result on any number of threads. NaN for no rows.
Eigen::RowVectorXd meanOfRows(const RowsView &vectors, RowList rows);
Eigen::RowVectorXd meanOfRows(const RowsView &vectors);

/// The rows less the centre, in double precision.
RowMatrixD centredRows(const RowsView &vectors, RowList rows, const Eigen::RowVectorXd &centre);

std::vector<std::int32_t> firstRows(std::int64_t count);

} // namespace latentlens
