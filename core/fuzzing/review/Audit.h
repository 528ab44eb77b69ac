#pragma once

#include "core/store/Verdicts.h"

#include <array>

namespace latentlens {

struct VerdictTally
{
    int total = 0;
    std::array<int, 5> byVerdict{};
    std::array<int, 3> bySeen{};

    int of(CaseVerdict verdict) const { return byVerdict[int(verdict)]; }
    int of(Seen seen) const { return bySeen[int(seen)]; }
};

VerdictTally tallyVerdicts(std::span<const Judgement> judgements, std::span<const int> cases);

/// Without replacement, whatever the order of the population. A larger size extends the same sample.
AuditSample drawAudit(std::span<const int> population, int size, std::uint64_t seed,
                      const std::string &scope);

/// Counts the sample up to its first case that was not judged singly, so that skipping a hard case or having
/// seen a striking one before cannot bias it.
struct AuditEstimate
{
    VerdictTally counted;
    double share = 0; ///< Of real failures. NaN while none is counted.
    /// 95%. Unsure cases count against the lower end and for the upper one.
    double lower = 0;
    double upper = 1;
};

AuditEstimate estimateAudit(const AuditSample &sample, std::span<const Judgement> judgements);

/// "12 of 200 judged, drawn with seed 1 from 3,000 (All cases)", and any later cases that it does not cover.
std::string describeAudit(const AuditSample &sample, std::span<const Judgement> judgements);

} // namespace latentlens
