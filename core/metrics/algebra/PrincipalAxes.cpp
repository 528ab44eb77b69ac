#include "core/metrics/algebra/PrincipalAxes.h"

#include "core/base/Parallel.h"
#include "core/base/Random.h"
#include "core/metrics/algebra/Stage.h"

#include <algorithm>

namespace latentlens {
namespace {

constexpr std::int64_t mostExactDimensions = 256;
constexpr std::int64_t sampleRows = 2048;
constexpr int samplePasses = 8;
constexpr int mostFullPasses = 4;
constexpr std::string_view stageName = "Finding principal axes";

RowMatrixD sampleOf(const RowBlocks &blocks)
{
    RowMatrixD sample(std::min(blocks.rows, sampleRows), blocks.columns);
    RandomStream random(0);
    for (std::int64_t i = 0; i < sample.rows(); ++i) {
        const std::int64_t first = i * blocks.rows / sample.rows();
        const std::int64_t row = first + random.below((i + 1) * blocks.rows / sample.rows() - first);
        sample.row(i) = blocks.block(row, row + 1);
    }
    return sample;
}

/// basis X'X, and one more row that sums to X's total scatter.
RowMatrixD applyScatter(const RowBlocks &blocks, const RowMatrixD &basis, Progress &progress)
{
    const TransposedFactor factor(basis);
    const auto term = [&](const RowMatrixD &block, RowMatrixD &sum) {
        sum.topRows(basis.rows()) += product(factor.leftTimes(block).transpose(), block);
        sum(basis.rows(), 0) += block.squaredNorm();
    };
    return sumOverBlocks(blocks, basis.rows() + 1, term, progress);
}

/// Subspace iteration: a sample gives a good start cheaply, and passes over all rows finish it.
PrincipalAxes iterate(const RowBlocks &blocks, int wanted, Progress &progress)
{
    Stage stage(progress, stageName, samplePasses + mostFullPasses);
    const RowMatrixD sample = sampleOf(blocks);
    const RowBlocks sampled = blocksOf(sample);
    const RowMatrixD start = randomDirections((wanted + 8 + 15) / 16 * 16, blocks.columns);
    RowMatrixD basis = orthonormalised(start);
    PrincipalAxes found;
    for (int pass = 0; pass < samplePasses + mostFullPasses; ++pass) {
        const RowMatrixD applied = applyScatter(pass < samplePasses ? sampled : blocks, basis, progress);
        const RowMatrixD image = applied.topRows(basis.rows());
        const Spectrum spectrum = symmetricSpectrum(productWithTransposed(image, basis));
        const double before = pass > samplePasses ? found.scatters.head(wanted).sum() : 0;
        found = {product(spectrum.vectors, basis), spectrum.values, applied.row(basis.rows()).sum()};
        stage.advance(1);
        if (pass > samplePasses && found.scatters.head(wanted).sum() <= before * (1 + 1e-3))
            break;
        // Random rows fill up a basis that the sample was too poor for.
        RowMatrixD stacked(2 * start.rows(), start.cols());
        stacked.topRows(start.rows()) = product(spectrum.vectors, image);
        stacked.bottomRows(start.rows()) = start;
        basis = orthonormalised(stacked).topRows(start.rows());
    }
    return found;
}

PrincipalAxes solveExactly(const RowBlocks &blocks, Progress &progress)
{
    progress.step(stageName, 0, 0);
    const Spectrum spectrum = symmetricSpectrum(scatterOf(blocks, progress));
    return {spectrum.vectors, spectrum.values, spectrum.values.sum()};
}

} // namespace

PrincipalAxes principalAxes(const RowBlocks &blocks, int wanted, Progress &progress, double floor)
{
    const PrincipalAxes all = blocks.columns <= mostExactDimensions ? solveExactly(blocks, progress)
                                                                    : iterate(blocks, wanted, progress);
    // Less than this is the rounding of single-precision vectors.
    floor = std::max(floor, 1e-12 * all.totalScatter);
    Eigen::Index filled = 0;
    while (filled < std::min<Eigen::Index>(wanted, all.scatters.size()) && all.scatters[filled] > floor)
        ++filled;
    PrincipalAxes leading{RowMatrixD(filled, blocks.columns), all.scatters.head(filled), all.totalScatter};
    if (filled > 0)
        leading.axes = all.axes.topRows(filled);
    fixSigns(leading.axes);
    return leading;
}

RowBlocks centredBlocks(const RowsView &vectors, RowList rows, const Eigen::RowVectorXd &centre)
{
    return {std::ssize(rows), vectors.cols(),
            [&vectors, rows, &centre](std::int64_t begin, std::int64_t end) {
                return centredRows(vectors, rows.subspan(begin, end - begin), centre);
            }};
}

RowMatrix projectRows(const RowsView &vectors, const Eigen::RowVectorXd &origin, const RowMatrixD &axes,
                      Progress &progress)
{
    const TransposedFactor factor(axes);
    RowMatrix projected(vectors.rows(), axes.rows());
    const std::int64_t grain = 6 * std::clamp<std::int64_t>(2048 / (vectors.cols() + 1), 1, 128);
    parallelFor(vectors.rows(), grain, [&](std::int64_t begin, std::int64_t end) {
        progress.checkpoint();
        const RowMatrixD block = vectors.middleRows(begin, end - begin).cast<double>().rowwise() - origin;
        projected.middleRows(begin, end - begin) = factor.leftTimes(block).cast<float>();
    });
    return projected;
}

void fixSigns(RowMatrixD &axes)
{
    const Eigen::RowVectorXd side = randomDirections(1, axes.cols()).cwiseAbs();
    for (Eigen::Index i = 0; i < axes.rows(); ++i) {
        if (axes.row(i).dot(side) < 0)
            axes.row(i) *= -1;
    }
}

RowMatrixD randomDirections(std::int64_t count, std::int64_t dimensions)
{
    RandomStream random(0);
    RowMatrixD directions(count, dimensions);
    for (double &value : std::span(directions.data(), directions.size()))
        value = random.normal();
    return directions;
}

} // namespace latentlens
