#pragma once

#include "plugins/history/study/Step.h"
#include "plugins/history/study/Subsumption.h"

namespace latentlens::history {

/// One mutant through the consecutive versions that it exists in.
struct Lineage
{
    int first = 0;
    std::vector<int> members; ///< Its position in each of those versions.
    Fate end = Fate::Stands;  ///< One that still stands is censored, not dead.

    int last() const { return first + int(members.size()) - 1; }
};

struct Timeline
{
    std::vector<Version> versions;
    std::vector<Step> steps;
    std::vector<Lineage> lineages;
    std::vector<std::vector<int>> lineageOf; ///< By version and mutant.
    std::vector<Subsumption> subsumption;    ///< By version. Empty for one without a full kill matrix.

    int last() const { return int(versions.size()) - 1; }
    const Mutation &mutant(const Lineage &lineage, int version) const
    {
        return versions[version].mutants[lineage.members[version - lineage.first]];
    }
    /// Where it was in its last version.
    const std::string &pathOf(const Lineage &lineage) const
    {
        return versions[lineage.last()].files[mutant(lineage, lineage.last()).file].path;
    }
};

Timeline followMutants(std::vector<Version> versions, const MappingRules &rules, double tolerance,
                       Progress &progress);

/// Among a version's subsuming mutants that stand, the share that still subsumes in the next.
double subsumptionRetention(const Timeline &timeline, int step);

struct FileHistory
{
    std::string name;
    int mutants = 0;
    /// At the start, and in each version that changed the file or ended one of these mutants.
    std::vector<double> standing;
};

/// For the files of the starting version, those with the most mutants first.
std::vector<FileHistory> fileHistories(const Timeline &timeline, int start);

} // namespace latentlens::history
