#pragma once

#include "core/diagnosis/Evidence.h"

namespace latentlens {

/// Parts of a set that were chosen without a look at its errors. Each is a run in one of some orders of rows,
/// so that one pass counts the errors of all.
struct SliceCandidates
{
    enum class Source { Cluster, Column, Property };

    struct Candidate
    {
        Source source = Source::Cluster;
        int begin = 0;
        int end = 0;
        int classIndex = noClass; ///< Or it spans several.
        std::string name;         ///< Empty for a cluster.
        std::string column;
        bool standsApart = false; ///< A clear gap parts it from the rest of its class.
    };

    std::vector<int> orders; ///< One after another.
    std::vector<Candidate> all;

    RowList rowsOf(const Candidate &one) const
    {
        return RowList(orders).subspan(one.begin, one.end - one.begin);
    }
};

/// From the given rows of each class.
SliceCandidates sliceCandidates(Evidence &evidence, int set, std::span<const std::vector<int>> classes);

} // namespace latentlens
