#include "core/fuzzing/review/Audit.h"

#include "core/base/Random.h"
#include "core/base/Text.h"
#include "core/metrics/Proportion.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace latentlens {

VerdictTally tallyVerdicts(std::span<const Judgement> judgements, std::span<const int> cases)
{
    VerdictTally tally{int(cases.size())};
    for (const int number : cases) {
        ++tally.byVerdict[int(judgements[number].verdict)];
        ++tally.bySeen[int(judgements[number].seen)];
    }
    return tally;
}

AuditSample drawAudit(std::span<const int> population, int size, std::uint64_t seed, const std::string &scope)
{
    std::vector<int> cases(population.begin(), population.end());
    std::ranges::sort(cases);
    RandomStream(seed).shuffle(std::span(cases));
    cases.resize(std::min<std::size_t>(cases.size(), size));
    return {seed, int(population.size()), scope, std::move(cases)};
}

AuditEstimate estimateAudit(const AuditSample &sample, std::span<const Judgement> judgements)
{
    const auto end = std::ranges::find_if(sample.cases, [&](int number) {
        return number >= std::ssize(judgements) || judgements[number].seen != Seen::Singly;
    });
    const VerdictTally counted = tallyVerdicts(judgements, {sample.cases.begin(), end});
    if (counted.total == 0)
        return {counted, std::numeric_limits<double>::quiet_NaN()};
    const int real = counted.of(CaseVerdict::RealFailure);
    const int perhapsReal = real + counted.of(CaseVerdict::Unsure);
    const double share = double(real) / counted.total;
    if (counted.total == sample.population)
        return {counted, share, share, double(perhapsReal) / counted.total};
    return {counted, share, wilsonInterval(real, counted.total).lower,
            wilsonInterval(perhapsReal, counted.total).upper};
}

std::string describeAudit(const AuditSample &sample, std::span<const Judgement> judgements)
{
    const std::int64_t later = sample.scope == "All cases" ? std::ssize(judgements) - sample.population : 0;
    return fmt::format(
        "{} of {} judged, drawn with seed {} from {} ({}){}",
        grouped(estimateAudit(sample, judgements).counted.total), grouped(std::ssize(sample.cases)),
        sample.seed, grouped(sample.population), sample.scope,
        later > 0 ? fmt::format(". It does not cover the {} found since", grouped(later)) : "");
}

} // namespace latentlens
