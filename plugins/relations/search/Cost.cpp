#include "plugins/relations/search/Cost.h"

#include <algorithm>

namespace latentlens::relations {
namespace {

/// Known relations repel candidates within this distance.
constexpr double reach = 0.1;

Eigen::VectorXd flattened(const Sample &sample)
{
    std::vector<double> values;
    for (const Block &block : sample)
        values.insert(values.end(), block.values.data(), block.values.data() + block.values.size());
    return Eigen::Map<const Eigen::VectorXd>(values.data(), std::ssize(values));
}

/// log(exp(a) + exp(b))
double logSum(double a, double b)
{
    const double larger = std::max(a, b);
    return larger == -infinity ? larger : larger + std::log1p(std::exp(std::min(a, b) - larger));
}

} // namespace

Cost::Cost(Kind kind, const Trial &trial, const Signature &signature)
    : m_kind(kind)
    , m_trial(trial)
    , m_signature(signature)
{
    addKnown({});
}

void Cost::addKnown(const Relation &relation)
{
    m_known.push_back(m_trial.followUps(relation));
}

double Cost::operator()(const Relation &relation, double bar) const
{
    const Samples followUps = m_trial.followUps(relation);
    return m_kind == Kind::Repaired ? repaired(followUps, bar) : published(followUps);
}

double Cost::distance(std::span<const Sample> left, std::span<const Sample> right) const
{
    double largest = 0;
    for (int input = 0; input < m_signature.count(); ++input) {
        if (left[0][input].shape != right[0][input].shape)
            return infinity;
        double sum = 0;
        for (std::size_t sample = 0; sample < left.size(); ++sample)
            sum += (left[sample][input].values - right[sample][input].values).norm();
        const double scale = m_signature.inputs[input].magnitude * std::sqrt(left[0][input].values.size());
        largest = std::max(largest, sum / double(left.size()) / scale);
    }
    return largest;
}

double Cost::novelty(const Relation &relation) const
{
    const Samples followUps = m_trial.followUps(relation);
    double nearest = infinity;
    for (const Samples &known : m_known)
        nearest = std::min(nearest, distance(followUps, known));
    return nearest;
}

double Cost::repaired(const Samples &followUps, double bar) const
{
    double cost = std::log(m_trial.residual(followUps) + 1e-12);
    for (auto known = m_known.begin(); known != m_known.end() && cost < bar; ++known) {
        const double gap = distance(followUps, *known);
        cost = gap < leastDistance ? infinity : cost - 2 * std::log(std::min(1.0, gap / reach));
    }
    return cost;
}

double Cost::published(const Samples &followUps) const
{
    const std::optional differences = m_trial.differences(followUps);
    if (!differences)
        return infinity;
    const double logEpsilon = std::log(std::numeric_limits<double>::epsilon());
    double logTotal = -infinity;
    for (int sample = 0; sample < std::ssize(followUps); ++sample) {
        const Eigen::VectorXd followUp = flattened(followUps[sample]);
        double logProduct = 0;
        for (const Samples &known : m_known)
            logProduct += std::log((followUp - flattened(known[sample])).squaredNorm());
        const double change = differences->col(sample).norm() * m_trial.outputScale();
        logTotal = logSum(logTotal, std::log(change) - logSum(logEpsilon, logProduct));
    }
    return logTotal - std::log(followUps.size());
}

} // namespace latentlens::relations
