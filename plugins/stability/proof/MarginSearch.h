#pragma once

#include "plugins/stability/proof/Meter.h"
#include "plugins/stability/proof/OpenTrees.h"

#include <functional>
#include <optional>

namespace latentlens::stability {

/// Whether a rival whose lead is at most this could still take the answer.
inline bool mayWin(double lead, bool winsTies, double slack)
{
    return lead > -slack || (lead == -slack && winsTies);
}

/// Branch and bound on one rival's lead over the kept class.
///
/// Each tree offers the leaf that helps the rival most, and their sum bounds the lead. If some point reaches
/// all of them, it is a counterexample. If not, two of them disagree on a feature, and the box is split
/// there. So features on which the trees agree are never split.
class MarginSearch
{
public:
    /// Runs the model on a point of these cells, and says whether its answer changes.
    using Judge = std::function<bool(std::span<const Cells>)>;

    explicit MarginSearch(const OpenTrees &open);

    ProofStatus search(int keptClass, int rival, std::int64_t mostSplits, Meter &meter, const Judge &judge);

private:
    struct Offer
    {
        int root = 0;
        int leaf = 0;
        double lead = 0;
    };
    /// One side of a cut.
    struct Half
    {
        Split split;
        bool isLeft = false;
    };
    /// A half that an offer needs, and about what the rival would lose without it.
    struct Need
    {
        Half half;
        double loss = 0;
    };
    /// What the offers need of one axis.
    struct Dispute
    {
        Cells wanted;
        double leftLoss = 0;
        double rightLoss = 0;
        Need greatest;
    };
    struct Fork
    {
        Half untried;
        std::size_t cellChanges = 0;
        std::size_t offerChanges = 0;
    };

    void prepare(int keptClass, int rival);
    void improve(int node, Offer &offer) const;
    double lead() const;
    void gatherNeeds();
    std::optional<Half> worstDispute();
    std::vector<Cells> cellsOfOffers() const;
    std::optional<Half> anyOpenCut() const;
    void narrow(const Half &half);
    void backTo(const Fork &fork);

    const OpenTrees &m_open;
    double m_fixedLead = 0;
    std::vector<double> m_most; ///< The largest lead under each node, whatever has been split.
    std::vector<Offer> m_offers;
    std::vector<Cells> m_cells;
    std::vector<int> m_lastUser;              ///< For each axis, where its list in m_users starts.
    std::vector<std::pair<int, int>> m_users; ///< An offer whose tree tests the axis, and the next entry.
    std::vector<Need> m_needs;
    std::vector<Dispute> m_disputes;
    std::vector<Fork> m_forks;
    std::vector<std::pair<int, Cells>> m_cellChanges;
    std::vector<std::pair<int, Offer>> m_offerChanges;
};

} // namespace latentlens::stability
