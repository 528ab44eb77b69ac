#include "core/metrics/LinearProjection.h"

#include "core/metrics/algebra/PrincipalAxes.h"

namespace latentlens {
namespace {

/// Past this, LDA works within the leading principal axes: it is quicker, and fits less noise.
constexpr std::int64_t mostLdaDimensions = 512;
constexpr int ldaPrincipalAxes = 120;

LinearProjection unfilled(Eigen::Index dimensions)
{
    return {Eigen::RowVectorXf::Zero(dimensions), RowMatrix::Zero(3, dimensions)};
}

void append(LinearProjection &projection, const PrincipalAxes &found)
{
    for (Eigen::Index i = 0; i < found.axes.rows(); ++i) {
        projection.axes.row(projection.rank) = found.axes.row(i).cast<float>();
        projection.shares[projection.rank++] = found.scatters[i] / found.totalScatter;
    }
}

/// The directions that maximise the scatter between classes over that within, scaled to unit variance within.
PrincipalAxes discriminants(const LabelledVectors &set, const ClassRows &classRows, RowList labelled,
                            Progress &progress)
{
    const Centroids centroids = computeCentroids(set, classRows.classCount(), CentroidRule::AllSamples);
    const Eigen::RowVectorXd mean = meanOfRows(set.vectors, labelled);
    const auto count = double(labelled.size());
    RowMatrixD between = RowMatrixD::Zero(classRows.classCount(), mean.size());
    for (int label = 0; label < classRows.classCount(); ++label) {
        if (const auto size = double(centroids.counts[label]); size > 0)
            between.row(label) = std::sqrt(size / count) * (centroids.means.row(label) - mean);
    }
    const auto deviations = [&](std::int64_t begin, std::int64_t end) {
        RowMatrixD block(end - begin, mean.size());
        for (std::int64_t i = begin; i < end; ++i) {
            block.row(i - begin) =
                set.vectors.row(labelled[i]).cast<double>() - centroids.means.row(set.labels[labelled[i]]);
        }
        return block;
    };
    const RowMatrixD within = scatterOf({std::ssize(labelled), mean.size(), deviations}, progress) / count;
    const double variance = within.trace() + between.squaredNorm();
    if (variance == 0)
        return {};

    const RowMatrixD whitening = regularisedWhiteningOf(within, 1e-6 * variance / double(mean.size()));
    const RowMatrixD whitened = productWithTransposed(between, whitening);
    PrincipalAxes found = principalAxes(blocksOf(whitened), 3, progress, 1e-12);
    found.axes = product(found.axes, whitening);
    return found;
}

} // namespace

RowMatrix LinearProjection::apply(const RowsView &vectors) const
{
    return projectRows(vectors, origin.cast<double>(), axes.cast<double>());
}

LinearProjection fitPca(const RowsView &vectors, Progress &progress)
{
    LinearProjection projection = unfilled(vectors.cols());
    if (vectors.size() == 0)
        return projection;
    const std::vector<std::int32_t> rows = firstRows(vectors.rows());
    const Eigen::RowVectorXd mean = meanOfRows(vectors, rows);
    projection.origin = mean.cast<float>();
    append(projection, principalAxes(centredBlocks(vectors, rows, mean), 3, progress));
    return projection;
}

LinearProjection fitLda(const LabelledVectors &set, Progress &progress)
{
    LinearProjection projection = unfilled(set.vectors.cols());
    const ClassRows classRows(set.labels);
    const RowList labelled = classRows.withClass();
    if (labelled.empty())
        return projection;
    progress.step("Separating the classes", 0, 0);
    const Eigen::RowVectorXd mean = meanOfRows(set.vectors, labelled);
    projection.origin = mean.cast<float>();

    PrincipalAxes found;
    if (set.vectors.cols() <= mostLdaDimensions) {
        found = discriminants(set, classRows, labelled, progress);
    } else {
        const RowMatrixD axes =
            principalAxes(centredBlocks(set.vectors, labelled, mean), ldaPrincipalAxes, progress).axes;
        const RowMatrix reduced = projectRows(set.vectors, mean, axes, progress);
        found = discriminants({reduced, set.labels}, classRows, labelled, progress);
        found.axes = product(found.axes, axes);
    }
    fixSigns(found.axes);
    append(projection, found);
    return projection;
}

LinearProjection fitCentroidPlane(const LabelledVectors &set, const Centroids &centroids, int firstClass,
                                  int secondClass, Progress &progress)
{
    LinearProjection projection = unfilled(set.vectors.cols());
    for (const int label : {firstClass, secondClass}) {
        if (label < 0 || label >= std::ssize(centroids.counts) || centroids.counts[label] == 0)
            return projection;
    }
    Eigen::RowVectorXd join = centroids.means.row(secondClass) - centroids.means.row(firstClass);
    projection.origin = (centroids.means.row(firstClass) + join / 2).cast<float>();
    if (join.norm() == 0)
        return projection;
    join.normalize();

    std::vector<std::int32_t> rows = firstRows(std::ssize(set.labels));
    std::erase_if(rows, [&](std::int32_t row) {
        return set.labels[row] != firstClass && set.labels[row] != secondClass;
    });
    const Eigen::RowVectorXd mean = meanOfRows(set.vectors, rows);
    double alongJoin = 0;
    for (const std::int32_t row : rows)
        alongJoin += std::pow((set.vectors.row(row).cast<double>() - mean).dot(join), 2);
    const auto across = [&](std::int64_t begin, std::int64_t end) {
        RowMatrixD block = centredRows(set.vectors, RowList(rows).subspan(begin, end - begin), mean);
        for (Eigen::Index i = 0; i < block.rows(); ++i)
            block.row(i) -= block.row(i).dot(join) * join;
        return block;
    };
    PrincipalAxes others =
        principalAxes({std::ssize(rows), mean.size(), across}, 2, progress, 1e-12 * alongJoin);
    others.totalScatter += alongJoin;
    append(projection, {join, Eigen::VectorXd::Constant(1, alongJoin), others.totalScatter});
    append(projection, others);
    return projection;
}

} // namespace latentlens
