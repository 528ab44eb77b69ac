#pragma once

#include "core/release/gate/Gate.h"

namespace latentlens {

struct GateReport
{
    const Release &release;
    const Release *baseline = nullptr;
    std::vector<RuleOutcome> outcomes;
    std::vector<Finding> warnings;
    bool inputsVerified = true; ///< Otherwise it judged stored figures whose files are gone.

    Result result() const;
    std::string junit() const;
    std::string markdown() const;
};

/// Whether the file starts as a gate's JSON, JUnit XML or Markdown does.
bool isGateReport(const std::filesystem::path &file);

} // namespace latentlens
