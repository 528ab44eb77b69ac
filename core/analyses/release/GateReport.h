#pragma once

#include "core/analyses/release/Gate.h"

namespace latentlens {

struct GateReport
{
    const Release &release;
    const Release *baseline = nullptr;
    std::vector<RuleOutcome> outcomes;
    std::vector<Finding> warnings;

    Result result() const;
    std::string junit() const;
    std::string markdown() const;
};

} // namespace latentlens
