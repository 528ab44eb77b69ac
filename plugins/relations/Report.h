#pragma once

#include "core/analyses/Result.h"
#include "plugins/relations/model/RelationFile.h"
#include "plugins/relations/search/Search.h"

namespace latentlens::relations {

/// One implementation's verdict on each relation.
struct Replay
{
    std::string implementation;
    std::string shortName;
    std::vector<RelationOutcome> verdicts;
};

struct SearchSummary
{
    const Outcome &outcome;
    Cost::Kind cost;
    std::int64_t evaluations;
};

/// The search is left out where the relations came from a file.
Result report(const RelationFile &file, std::span<const Replay> replays,
              const std::optional<SearchSummary> &search, double seconds);

} // namespace latentlens::relations
