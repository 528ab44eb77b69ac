#pragma once

#include "core/base/Progress.h"
#include "plugins/relations/model/Inputs.h"

namespace latentlens::relations {

/// Empty where the subject refuses the sample.
using Output = Eigen::VectorXd;

/// A deterministic black box.
class Subject
{
public:
    virtual ~Subject() = default;

    /// As the user gave it.
    const std::string &name() const { return m_name; }
    const Signature &signature() const { return m_signature; }
    std::int64_t evaluations() const { return m_evaluations; }

    /// Independent source inputs. There are fewer than asked for where a data set runs out.
    virtual Samples draw(int count, std::uint64_t seed, Progress &progress) const = 0;
    /// Of the files that it reads, if any.
    virtual std::string hash() const { return {}; }

    std::vector<Output> evaluate(std::span<const Sample> samples, Progress &progress)
    {
        progress.checkpoint();
        m_evaluations += std::ssize(samples);
        return compute(samples, progress);
    }

protected:
    explicit Subject(std::string name, Signature signature = {})
        : m_name(std::move(name))
        , m_signature(std::move(signature))
    {
    }

    void setSignature(Signature signature) { m_signature = std::move(signature); }
    virtual std::vector<Output> compute(std::span<const Sample> samples, Progress &progress) = 0;

private:
    std::string m_name;
    Signature m_signature;
    std::int64_t m_evaluations = 0;
};

} // namespace latentlens::relations
