#include "core/extraction/TrialAnswers.h"

#include <cmath>

namespace latentlens {
namespace {

SampleFit fitOf(const TrialAnswer &answer, int output)
{
    Eigen::ArrayXd logits = answer.logits.transpose().cast<double>();
    const double own = logits[output];
    const double largest = logits.maxCoeff();
    const double loss = largest - own + std::log((logits - largest).exp().sum());
    // Two logits have no spread but their gap, which would leave only its sign.
    const double spread = logits.size() > 2 ? std::sqrt((logits - logits.mean()).square().mean()) : 0;
    logits[output] = -INFINITY;
    const double gap = own - logits.maxCoeff();
    return {answer.prediction == output, loss, spread > 0 ? gap / spread : gap};
}

} // namespace

TrialFit::TrialFit(const TrialAnswers &answers, const ClassMap &map)
{
    double squares = 0;
    for (const auto &[sample, answer] : answers)
        squares += std::pow((m_samples[sample] = fitOf(answer, map.classOfLabel[0][answer.label])).margin, 2);
    if (squares > 0 && answers.begin()->second.logits.size() == 2) {
        for (auto &[sample, fit] : m_samples)
            fit.margin /= std::sqrt(squares / double(m_samples.size()));
    }
}

double TrialFit::accuracy() const
{
    double right = 0;
    for (const auto &[sample, fit] : m_samples)
        right += fit.isRight;
    return right / double(m_samples.size());
}

double TrialFit::loss() const
{
    double sum = 0;
    for (const auto &[sample, fit] : m_samples)
        sum += fit.loss;
    return sum / double(m_samples.size());
}

std::pair<int, int> TrialFit::winsAndLosses(const TrialFit &other) const
{
    int wins = 0;
    int losses = 0;
    for (const auto &[sample, ours] : m_samples) {
        if (const auto theirs = other.m_samples.find(sample); theirs != other.m_samples.end()) {
            wins += ours.isRight && !theirs->second.isRight;
            losses += theirs->second.isRight && !ours.isRight;
        }
    }
    return {wins, losses};
}

bool TrialFit::isMoreAccurate(const TrialFit &other) const
{
    const auto [wins, losses] = winsAndLosses(other);
    return wins > losses && wins - losses >= 2.5 * std::sqrt(wins + losses);
}

bool TrialFit::isFarMoreAccurate(const TrialFit &other) const
{
    const double gain = accuracy() - other.accuracy();
    return isMoreAccurate(other) && (gain >= 0.15 || (gain >= 0.08 && gain >= (1 - other.accuracy()) / 2));
}

double TrialFit::lead(const TrialFit &other, double SampleFit::*figure) const
{
    std::vector<double> differences;
    for (const auto &[sample, ours] : m_samples) {
        if (const auto theirs = other.m_samples.find(sample); theirs != other.m_samples.end())
            differences.push_back(ours.*figure - theirs->second.*figure);
    }
    constexpr std::size_t fewest = 20;
    if (differences.size() < fewest)
        return 0;
    const Eigen::Map<const Eigen::ArrayXd> values(differences.data(), std::ssize(differences));
    const double count = double(values.size());
    // Rounding alone can shift every figure the same way.
    constexpr double leastError = 1e-4;
    return values.mean() /
           std::max(leastError, std::sqrt((values - values.mean()).square().sum() / (count - 1) / count));
}

bool TrialFit::isLikelier(const TrialFit &other) const
{
    // The bounds spare the true set-up of twelve LeNet-5s that were trained on MNIST and Fashion-MNIST.
    if (!(accuracy() >= other.accuracy() - 0.01 && other.loss() >= 1.15 * loss() &&
          other.lead(*this, &SampleFit::loss) >= 2.5))
        return false;
    // Larger logits alone lower the loss of a model that was trained not to be sure. They leave the margins.
    const double marginLead = lead(other, &SampleFit::margin);
    return marginLead >= 3 ||
           (marginLead >= 0 && accuracy() > other.accuracy() && other.loss() >= 3 * loss());
}

} // namespace latentlens
