#include "core/metrics/LinearProbe.h"

#include "core/metrics/algebra/Panels.h"

#include <deque>

namespace latentlens {
namespace {

constexpr int probeSteps = 24;
constexpr std::size_t rememberedSteps = 6;
constexpr float weightPenalty = 0.3F;
constexpr float biasInput = 0.3F;
/// The share of the labels that the loss takes to be drawn at random.
constexpr float assumedNoise = 0.05F;
constexpr std::size_t probeBlockRows = 384;

RowMatrix timesPanels(const RowMatrix &left, const Panels<float> &right, Eigen::Index columns)
{
    RowMatrix padded(left.rows(), right.paddedColumns());
    right.multiply(left.data(), left.rows(), left.cols(), padded.data());
    return padded.leftCols(columns);
}

Panels<float> panelsOfMatrix(const RowMatrix &matrix)
{
    return {matrix.data(), matrix.rows(), matrix.cols(), matrix.cols(), 1};
}

struct ProbeBlock
{
    RowMatrix inputs;
    RowMatrix transposed;
    std::vector<int> labels;
};

struct ProbePoint
{
    RowMatrix weights;
    double loss = 0;
    RowMatrix gradient;
};

ProbePoint evaluateProbe(std::span<const ProbeBlock> blocks, const RowMatrix &weights)
{
    ProbePoint point{weights, weightPenalty / 2 * weights.squaredNorm(), weightPenalty * weights};
    const Panels<float> packed = panelsOfMatrix(weights);
    const Eigen::Index classes = weights.cols();
    for (const ProbeBlock &block : blocks) {
        RowMatrix residuals = timesPanels(block.inputs, packed, classes);
        for (Eigen::Index row = 0; row < residuals.rows(); ++row) {
            auto chances = residuals.row(row).array();
            chances = (chances - chances.maxCoeff()).max(-40).exp();
            chances /= chances.sum();
            const float clean = (1 - assumedNoise) * chances[block.labels[row]];
            const float likelihood = clean + assumedNoise / float(classes);
            point.loss -= std::log(likelihood);
            chances[block.labels[row]] -= 1;
            chances *= std::max(clean / likelihood, 1e-8F);
        }
        point.gradient += timesPanels(block.transposed, panelsOfMatrix(residuals), classes);
    }
    return point;
}

float innerProduct(const RowMatrix &left, const RowMatrix &right)
{
    return left.cwiseProduct(right).sum();
}

/// How the weights moved, and how the gradient did.
using ProbeHistory = std::deque<std::pair<RowMatrix, RowMatrix>>;

/// The two loops of L-BFGS.
RowMatrix descentOf(RowMatrix direction, const ProbeHistory &history)
{
    if (history.empty())
        return -direction / std::max(direction.norm(), 1e-20F);
    std::vector<float> shares(history.size());
    for (std::size_t i = history.size(); i-- > 0;) {
        const auto &[step, change] = history[i];
        shares[i] = innerProduct(step, direction) / innerProduct(step, change);
        direction -= shares[i] * change;
    }
    direction *=
        innerProduct(history.back().first, history.back().second) / history.back().second.squaredNorm();
    for (std::size_t i = 0; const auto &[step, change] : history)
        direction += (shares[i++] - innerProduct(change, direction) / innerProduct(step, change)) * step;
    return -direction;
}

RowMatrix minimiseProbe(std::span<const ProbeBlock> blocks, const RowMatrix &start, Progress &progress)
{
    ProbePoint point = evaluateProbe(blocks, start);
    ProbeHistory history;
    RowMatrix step = descentOf(point.gradient, history);
    for (int turn = 0; turn < probeSteps; ++turn) {
        progress.checkpoint();
        ProbePoint next = evaluateProbe(blocks, point.weights + step);
        if (!(next.loss < point.loss)) {
            step /= 4;
            continue;
        }
        // The loss is not convex, and a step against its curvature would mislead the next ones.
        if (RowMatrix change = next.gradient - point.gradient; innerProduct(step, change) > 1e-8F)
            history.emplace_back(step, std::move(change));
        if (history.size() > rememberedSteps)
            history.pop_front();
        point = std::move(next);
        step = history.empty() ? RowMatrix(4 * step.norm() * descentOf(point.gradient, history))
                               : descentOf(point.gradient, history);
    }
    return point.weights;
}

} // namespace

LinearProbe::LinearProbe(const RowsView &vectors, std::span<const int> labels, RowList rows, int classCount,
                         Progress &progress)
    : m_centre(meanOfRows(vectors, rows).cast<float>())
{
    double scatter = 0;
    for (const std::int32_t row : rows)
        scatter += (vectors.row(row) - m_centre).squaredNorm();
    m_scale = scatter > 1e-30 ? float(std::sqrt(double(rows.size()) / scatter)) : 1;
    std::vector<ProbeBlock> blocks;
    for (std::size_t first = 0; first < rows.size(); first += probeBlockRows) {
        const RowList part = rows.subspan(first, std::min(probeBlockRows, rows.size() - first));
        const RowMatrix own = inputs(vectors, part);
        blocks.push_back({own, own.transpose(), gather(labels, part)});
    }
    m_weights = minimiseProbe(blocks, RowMatrix::Zero(vectors.cols() + 1, classCount), progress);
}

RowMatrix LinearProbe::inputs(const RowsView &vectors, RowList rows) const
{
    RowMatrix result(rows.size(), vectors.cols() + 1);
    for (Eigen::Index place = 0; const std::int32_t row : rows)
        result.row(place++) << (vectors.row(row) - m_centre) * m_scale, biasInput;
    return result;
}

RowMatrix LinearProbe::logits(const RowsView &vectors, RowList rows) const
{
    return timesPanels(inputs(vectors, rows), panelsOfMatrix(m_weights), m_weights.cols());
}

} // namespace latentlens
