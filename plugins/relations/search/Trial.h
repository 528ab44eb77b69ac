#pragma once

#include "plugins/relations/model/Relation.h"
#include "plugins/relations/subjects/Subject.h"

#include <optional>

namespace latentlens::relations {

/// How a relation fared on one implementation.
struct RelationOutcome
{
    int tested = 0; ///< Follow-ups that the implementation does not admit are left out.
    int violations = 0;
    double worstResidual = 0;
    int worstSample = -1;
    Output source; ///< The outputs for the worst sample.
    Output followUp;
};

/// Source samples with a subject's outputs, on which relations are tried. It refers to all three arguments.
class Trial
{
public:
    /// Refuses a subject that fails on a source sample, or that answers differently the second time.
    Trial(Subject &subject, std::span<const Sample> samples, double tolerance, Progress &progress);

    std::span<const Sample> samples() const { return m_samples; }
    double tolerance() const { return m_tolerance; }
    /// The root mean square of the outputs' norms, which makes residuals relative.
    double outputScale() const { return m_outputScale; }

    Samples followUps(const Relation &relation) const;
    /// (f(g(x)) - f(x)) / scale, with a column for each of the first samples. Nothing if any follow-up is out
    /// of range or has no finite output of the same length.
    std::optional<Eigen::MatrixXd> differences(std::span<const Sample> followUps) const;
    /// The mean norm of those, or infinity.
    double residual(std::span<const Sample> followUps) const;
    double residual(const Relation &relation) const { return residual(followUps(relation)); }
    bool holds(const Relation &relation) const { return residual(relation) <= m_tolerance; }

    RelationOutcome check(const Relation &relation) const;

private:
    double gap(std::size_t sample, const Output &output) const;
    void requireRepeatable() const;

    Subject &m_subject;
    std::span<const Sample> m_samples;
    double m_tolerance;
    Progress &m_progress;
    std::vector<Output> m_outputs;
    double m_outputScale = 1;
};

} // namespace latentlens::relations
