#include "core/base/Parallel.h"
#include "core/metrics/algebra/Algebra.h"

#include <algorithm>

namespace latentlens {
namespace {

RowMatrixD multiply(const RowMatrixD &a, const Panels<double> &b, std::int64_t columns)
{
    RowMatrixD padded(a.rows(), b.paddedColumns());
    // Few enough rows at a time to stay in the cache while the panels pass.
    const std::int64_t rowsAtOnce = 6 * std::max<std::int64_t>(2, 4096 / (a.cols() + 1));
    for (std::int64_t row = 0; row < a.rows(); row += rowsAtOnce) {
        b.multiply(a.data() + row * a.cols(), std::min(rowsAtOnce, a.rows() - row), a.cols(),
                   padded.data() + row * padded.cols());
    }
    if (padded.cols() == columns)
        return padded;
    return padded.leftCols(columns);
}

} // namespace

TransposedFactor::TransposedFactor(const RowMatrixD &b)
    : m_panels(b.data(), b.cols(), b.rows(), 1, b.cols())
    , m_columns(b.rows())
{
}

RowMatrixD TransposedFactor::leftTimes(const RowMatrixD &a) const
{
    return multiply(a, m_panels, m_columns);
}

RowMatrixD product(const RowMatrixD &a, const RowMatrixD &b)
{
    // A strip at a time stays in the cache, and spares the page faults of a large buffer.
    const std::int64_t stripColumns = 16 * std::max<std::int64_t>(4, 256 / (b.rows() + 1));
    RowMatrixD result(a.rows(), b.cols());
    for (std::int64_t first = 0; first < b.cols(); first += stripColumns) {
        const std::int64_t columns = std::min(stripColumns, b.cols() - first);
        result.middleCols(first, columns) =
            multiply(a, Panels<double>(b.data() + first, b.rows(), columns, b.cols(), 1), columns);
    }
    return result;
}

RowMatrixD productWithTransposed(const RowMatrixD &a, const RowMatrixD &b)
{
    return TransposedFactor(b).leftTimes(a);
}

RowBlocks blocksOf(const RowMatrixD &matrix)
{
    return {matrix.rows(), matrix.cols(), [&matrix](std::int64_t begin, std::int64_t end) {
                return RowMatrixD(matrix.middleRows(begin, end - begin));
            }};
}

RowMatrixD sumOverBlocks(const RowBlocks &blocks, std::int64_t resultRows,
                         const std::function<void(const RowMatrixD &, RowMatrixD &)> &addTerm,
                         Progress &progress)
{
    // A small term wants its block in the cache; a large one wants few additions.
    const std::int64_t blockRows =
        resultRows > 256 ? 510 : 6 * std::clamp<std::int64_t>(4096 / (blocks.columns + 1), 8, 64);
    const std::int64_t mostPieces =
        std::clamp<std::int64_t>((1 << 24) / (resultRows * blocks.columns + 1), 2, 32);
    const std::int64_t grain = std::max(4 * blockRows, (blocks.rows + mostPieces - 1) / mostPieces);
    RowMatrixD total = RowMatrixD::Zero(resultRows, blocks.columns);
    std::vector<RowMatrixD> sums((blocks.rows + grain - 1) / grain, total);
    parallelFor(blocks.rows, grain, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t row = begin; row < end; row += blockRows) {
            progress.checkpoint();
            addTerm(blocks.block(row, std::min(end, row + blockRows)), sums[begin / grain]);
        }
    });
    for (const RowMatrixD &sum : sums)
        total += sum;
    return total;
}

RowMatrixD scatterOf(const RowBlocks &blocks, Progress &progress)
{
    const auto term = [](const RowMatrixD &block, RowMatrixD &sum) {
        sum += product(block.transpose(), block);
    };
    return sumOverBlocks(blocks, blocks.columns, term, progress);
}

} // namespace latentlens
