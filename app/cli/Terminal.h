#pragma once

#include "core/analyses/Analysis.h"
#include "core/base/Error.h"
#include "core/base/Timing.h"

#include <mutex>

namespace latentlens {

/// Progress and findings on standard error, and cancelling by Ctrl+C.
class Terminal : public Context
{
public:
    /// The parameters are the running verb's, by which a finding's fix is spelt as flags.
    explicit Terminal(Parameters parameters);
    ~Terminal() override;

    void report(std::string_view stage, std::int64_t done, std::int64_t total) override;
    void checkpoint() override;
    void note(const Finding &finding) override;

private:
    void clearLine();

    Parameters m_parameters;
    std::mutex m_mutex;
    bool m_isInteractive;
    bool m_lineIsDrawn = false;
    TimeLeft m_timeLeft;
    Stopwatch m_sinceDrawn;
};

void printResult(const Result &result, bool asJson);
void printWarning(const std::string &message);
void printError(const Error &error);

} // namespace latentlens
