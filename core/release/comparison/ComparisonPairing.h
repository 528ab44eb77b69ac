#pragma once

#include "core/table/SampleTable.h"

namespace latentlens {

struct RowPair
{
    int before = 0;
    int after = 0;
};

/// The rows of two tables that stand for one sample.
struct Pairing
{
    enum class Basis {
        Names,       ///< Ids, paths, or places whose pixels can be compared.
        Order,       ///< Places, which the labels, the vectors or the user vouch for.
        Unproven,    ///< Places might do, but nothing shows it. There are no pairs.
        Contradicted ///< The labels show that places will not do. There are no pairs.
    };

    Basis basis = Basis::Names;
    std::vector<RowPair> pairs;
};

/// The earlier labels are numbered as the later table's classes are.
Pairing pairRows(const SampleTable &before, std::span<const int> earlierLabels, const SampleTable &after,
                 bool isOrderStated);

} // namespace latentlens
