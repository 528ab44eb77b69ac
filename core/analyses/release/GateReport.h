#pragma once

#include "core/analyses/release/Gate.h"

namespace latentlens {

struct GateReport
{
    const Release &release;
    std::vector<RuleOutcome> outcomes;

    Result result() const;
    std::string junit() const;
    std::string markdown() const;
};

} // namespace latentlens
