#include "plugins/stability/proof/MarginSearch.h"

#include "core/base/Error.h"

#include <cmath>

namespace latentlens::stability {

MarginSearch::MarginSearch(const OpenTrees &open)
    : m_open(open)
    , m_disputes(open.cells.size())
{
}

ProofStatus MarginSearch::search(int keptClass, int rival, std::int64_t mostSplits, Meter &meter,
                                 const Judge &judge)
{
    prepare(keptClass, rival);
    const double slack = m_open.cuts.roundingSlack();
    for (;;) {
        std::optional<Half> half;
        if (const double bound = lead(); mayWin(bound, rival < keptClass, slack)) {
            gatherNeeds();
            half = worstDispute();
            if (!half) {
                if (judge(cellsOfOffers()))
                    return ProofStatus::Unstable;
                if (bound > slack)
                    throw Error(Error::Kind::Internal, {}, "The model does not confirm a counterexample.",
                                "Report this.");
                // A near tie, which other leaves may round the other way.
                half = anyOpenCut();
            }
        }
        if (half) {
            if (--mostSplits < 0 || !meter.take())
                return ProofStatus::Unknown;
            m_forks.push_back({{half->split, !half->isLeft}, m_cellChanges.size(), m_offerChanges.size()});
            narrow(*half);
        } else if (m_forks.empty()) {
            return ProofStatus::Stable;
        } else {
            const Fork fork = m_forks.back();
            m_forks.pop_back();
            backTo(fork);
            narrow(fork.untried);
        }
    }
}

void MarginSearch::prepare(int keptClass, int rival)
{
    m_fixedLead = m_open.fixed[rival] - m_open.fixed[keptClass];
    m_cells = m_open.cells;
    m_most.resize(m_open.nodes.size());
    m_lastUser.assign(m_cells.size(), -1);
    m_users.clear();
    m_offers.clear();
    m_forks.clear();
    m_cellChanges.clear();
    m_offerChanges.clear();
    for (const OpenTrees::Tree &tree : m_open.trees) {
        if (!tree.scores(keptClass) && !tree.scores(rival))
            continue;
        const int offer = int(m_offers.size());
        for (int index = tree.end - 1; index >= tree.root; --index) {
            const OpenTrees::Node &node = m_open.nodes[index];
            if (node.values) {
                m_most[index] = tree.score(node, rival) - tree.score(node, keptClass);
                continue;
            }
            m_most[index] = std::max(m_most[index + 1], m_most[node.right]);
            if (int &last = m_lastUser[node.split.axis]; last < 0 || m_users[last].first != offer) {
                m_users.emplace_back(offer, last);
                last = int(m_users.size()) - 1;
            }
        }
        improve(tree.root, m_offers.emplace_back(tree.root, 0, -HUGE_VAL));
    }
}

void MarginSearch::improve(int node, Offer &offer) const
{
    while (m_most[node] > offer.lead) {
        const OpenTrees::Node &fork = m_open.nodes[node];
        if (fork.values) {
            offer.leaf = node;
            offer.lead = m_most[node];
            return;
        }
        const Split &split = fork.split;
        const int left = node + 1;
        if (!m_cells[split.axis].reachRight(split)) {
            node = left;
        } else if (!m_cells[split.axis].reachLeft(split)) {
            node = fork.right;
        } else {
            // Among equal leaves, all trees lean to the original, and so to each other.
            const bool leftFirst = m_most[left] == m_most[fork.right] ? m_open.home[split.axis] <= split.cut
                                                                      : m_most[left] > m_most[fork.right];
            improve(leftFirst ? left : fork.right, offer);
            node = leftFirst ? fork.right : left;
        }
    }
}

double MarginSearch::lead() const
{
    double sum = m_fixedLead;
    for (const Offer &offer : m_offers)
        sum += offer.lead;
    return sum;
}

void MarginSearch::gatherNeeds()
{
    m_needs.clear();
    for (const Offer &offer : m_offers) {
        for (int child = offer.leaf; child != offer.root; child = m_open.nodes[child].parent) {
            const int parent = m_open.nodes[child].parent;
            const OpenTrees::Node &fork = m_open.nodes[parent];
            const Cells &cells = m_cells[fork.split.axis];
            if (!cells.straddle(fork.split))
                continue;
            const bool isLeft = child != fork.right;
            const double loss = std::max(offer.lead - m_most[isLeft ? fork.right : parent + 1], 0.0);
            m_needs.push_back({{fork.split, isLeft}, loss + 1e-9});
            m_disputes[fork.split.axis] = {.wanted = cells};
        }
    }
    for (const Need &need : m_needs) {
        Cells &wanted = m_disputes[need.half.split.axis].wanted;
        wanted = wanted.clipped(need.half.split, need.half.isLeft);
    }
}

std::optional<MarginSearch::Half> MarginSearch::worstDispute()
{
    const Dispute *worst = nullptr;
    double worstStake = -1;
    for (const Need &need : m_needs) {
        const Split &split = need.half.split;
        Dispute &dispute = m_disputes[split.axis];
        if (dispute.wanted.missing || split.cut < dispute.wanted.high || split.cut >= dispute.wanted.low)
            continue;
        (need.half.isLeft ? dispute.leftLoss : dispute.rightLoss) += need.loss;
        if (need.loss > dispute.greatest.loss)
            dispute.greatest = need;
        if (const double stake = dispute.leftLoss * dispute.rightLoss; stake > worstStake) {
            worstStake = stake;
            worst = &dispute;
        }
    }
    if (!worst)
        return std::nullopt;
    return Half{worst->greatest.half.split, worst->leftLoss > worst->rightLoss};
}

/// From the leaves alone, since a split that they don't need would change a feature for nothing.
std::vector<Cells> MarginSearch::cellsOfOffers() const
{
    std::vector<Cells> cells = m_open.cells;
    for (const Offer &offer : m_offers) {
        for (int child = offer.leaf; child != offer.root; child = m_open.nodes[child].parent) {
            const OpenTrees::Node &fork = m_open.nodes[m_open.nodes[child].parent];
            Cells &range = cells[fork.split.axis];
            range = range.side(fork.split, child != fork.right);
        }
    }
    return cells;
}

std::optional<MarginSearch::Half> MarginSearch::anyOpenCut() const
{
    return m_needs.empty() ? std::nullopt : std::optional(m_needs.front().half);
}

void MarginSearch::narrow(const Half &half)
{
    Cells &cells = m_cells[half.split.axis];
    m_cellChanges.emplace_back(half.split.axis, cells);
    cells = cells.side(half.split, half.isLeft);
    for (int user = m_lastUser[half.split.axis]; user >= 0; user = m_users[user].second) {
        Offer &offer = m_offers[m_users[user].first];
        m_offerChanges.emplace_back(m_users[user].first, offer);
        offer.lead = -HUGE_VAL;
        improve(offer.root, offer);
    }
}

void MarginSearch::backTo(const Fork &fork)
{
    for (; m_cellChanges.size() > fork.cellChanges; m_cellChanges.pop_back())
        m_cells[m_cellChanges.back().first] = m_cellChanges.back().second;
    for (; m_offerChanges.size() > fork.offerChanges; m_offerChanges.pop_back())
        m_offers[m_offerChanges.back().first] = m_offerChanges.back().second;
}

} // namespace latentlens::stability
