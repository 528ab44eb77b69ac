#include "plugins/relations/search/Trial.h"

#include "core/base/Error.h"

#include <fmt/format.h>

namespace latentlens::relations {
namespace {

/// How many follow-ups are held at once.
constexpr std::size_t batchSize = 8;

} // namespace

Trial::Trial(Subject &subject, std::span<const Sample> samples, double tolerance, Progress &progress)
    : m_subject(subject)
    , m_samples(samples)
    , m_tolerance(tolerance)
    , m_progress(progress)
{
    const auto refuse = [&](const std::string &cause, const char *remedy) {
        throw Error(Error::Kind::Input, subject.name(), cause, remedy);
    };
    if (!std::ranges::all_of(samples,
                             [&](const Sample &sample) { return subject.signature().admits(sample); }))
        refuse("A source sample lies outside its limits.", "Keep each input's range within its limits.");
    for (std::size_t first = 0; first < samples.size(); first += batchSize)
        m_outputs.append_range(
            subject.evaluate(samples.subspan(first, std::min(batchSize, samples.size() - first)), progress));
    double squares = 0;
    for (const Output &output : m_outputs) {
        squares += output.squaredNorm();
        if (output.size() == 0 || !std::isfinite(squares))
            refuse("It has no finite output for a source sample, number " +
                       std::to_string(&output - m_outputs.data() + 1) + " of those sent.",
                   "If that is no fault, narrow the inputs' ranges to where it is defined.");
        if (output.size() != m_outputs[0].size())
            refuse("Its output's length changes from one source sample to the next.",
                   "Pad it to one length.");
    }
    if (squares > 0)
        m_outputScale = std::sqrt(squares / double(samples.size()));
    requireRepeatable();
}

void Trial::requireRepeatable() const
{
    const std::vector again =
        m_subject.evaluate(m_samples.first(std::min(batchSize, m_samples.size())), m_progress);
    for (std::size_t sample = 0; sample < again.size(); ++sample) {
        if (const double change = gap(sample, again[sample]); change > m_tolerance)
            throw Error(
                Error::Kind::Input, m_subject.name(),
                fmt::format("It gave two outputs for the same input, which differ by {:.2g} of their size.",
                            change),
                "Fix its random seed, or raise --tolerance above that.");
    }
}

double Trial::gap(std::size_t sample, const Output &output) const
{
    const double size =
        output.size() == m_outputs[sample].size() ? (output - m_outputs[sample]).norm() / m_outputScale : NAN;
    return std::isnan(size) ? infinity : size;
}

Samples Trial::followUps(const Relation &relation) const
{
    Samples changed;
    changed.reserve(m_samples.size());
    for (const Sample &sample : m_samples)
        changed.push_back(relation(sample));
    return changed;
}

std::optional<Eigen::MatrixXd> Trial::differences(std::span<const Sample> followUps) const
{
    m_progress.checkpoint();
    if (!std::ranges::all_of(followUps,
                             [&](const Sample &sample) { return m_subject.signature().admits(sample); }))
        return std::nullopt;
    const std::vector outputs = m_subject.evaluate(followUps, m_progress);
    Eigen::MatrixXd columns(m_outputs[0].size(), std::ssize(outputs));
    for (int sample = 0; sample < columns.cols(); ++sample) {
        if (gap(sample, outputs[sample]) == infinity)
            return std::nullopt;
        columns.col(sample) = (outputs[sample] - m_outputs[sample]) / m_outputScale;
    }
    return columns;
}

double Trial::residual(std::span<const Sample> followUps) const
{
    const std::optional columns = differences(followUps);
    return columns ? columns->colwise().norm().mean() : infinity;
}

RelationOutcome Trial::check(const Relation &relation) const
{
    RelationOutcome verdict;
    for (std::size_t next = 0; next < m_samples.size();) {
        Samples batch;
        std::vector<std::size_t> sources;
        for (; next < m_samples.size() && batch.size() < batchSize; ++next) {
            if (Sample followUp = relation(m_samples[next]); m_subject.signature().admits(followUp)) {
                batch.push_back(std::move(followUp));
                sources.push_back(next);
            }
        }
        const std::vector outputs = m_subject.evaluate(batch, m_progress);
        for (std::size_t index = 0; index < outputs.size(); ++index) {
            const double size = gap(sources[index], outputs[index]);
            verdict.violations += size > m_tolerance ? 1 : 0;
            if (verdict.tested++ > 0 && size <= verdict.worstResidual)
                continue;
            verdict.worstResidual = size;
            verdict.worstSample = int(sources[index]);
            verdict.source = m_outputs[sources[index]];
            verdict.followUp = outputs[index];
        }
    }
    return verdict;
}

} // namespace latentlens::relations
