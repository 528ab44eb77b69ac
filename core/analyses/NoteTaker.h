#pragma once

#include "core/analyses/Analysis.h"
#include "core/base/Leaving.h"

#include <mutex>

namespace latentlens {

/// Passes all on to a front end, and remembers the findings, so that a kept result can show them later.
class NoteTaker : public Context, public MayLeave
{
public:
    explicit NoteTaker(Context &frontEnd)
        : m_frontEnd(frontEnd)
    {
    }

    void report(std::string_view stage, std::int64_t done, std::int64_t total) override
    {
        m_frontEnd.report(stage, done, total);
    }

    void checkpoint() override { m_frontEnd.checkpoint(); }
    bool isLeaving() const override { return latentlens::isLeaving(m_frontEnd); }
    bool wantsPartialResults() const override { return m_frontEnd.wantsPartialResults(); }
    void publish(const LoadedStudy &partial) override { m_frontEnd.publish(partial); }
    void show(const Result &soFar) override { m_frontEnd.show(soFar); }

    void note(const Finding &finding) override
    {
        m_frontEnd.note(finding);
        const std::scoped_lock lock(m_mutex);
        m_notes.push_back(finding);
    }

    const std::vector<Finding> &notes() const { return m_notes; }

private:
    Context &m_frontEnd;
    std::mutex m_mutex;
    std::vector<Finding> m_notes;
};

} // namespace latentlens
