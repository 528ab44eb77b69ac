#include "widgets/pages/cases/CaseList.h"

#include "widgets/state/Strings.h"

#include <algorithm>

namespace latentlens {
namespace {

bool hasSameValidity(const CampaignCases &before, const CampaignCases &now)
{
    for (int number = 0; number < std::ssize(before.cases); ++number) {
        if (before.validity(number) != now.validity(number))
            return false;
    }
    return true;
}

} // namespace

CaseFilter CaseList::Query::whole() const
{
    CaseFilter all = filter;
    if (group)
        all[grouping] = *group | (grouping == Facet::Transformation ? all[grouping] : 0);
    return all;
}

CaseList::CaseList(OpenCampaign &campaign)
    : m_campaign(campaign)
{
    connect(&campaign, &OpenCampaign::casesChanged, this, &CaseList::follow);
    connect(&campaign, &OpenCampaign::reviewChanged, this, [this] {
        if (!m_listed.empty())
            emit dataChanged(index(0), index(rowCount() - 1));
    });
}

void CaseList::follow(const std::shared_ptr<const CampaignCases> &before)
{
    if (!before) {
        m_query = {.grouping = m_query.grouping, .order = m_query.order};
        m_current = -1;
        return relist();
    }
    const CampaignCases &data = *m_campaign.data();
    const bool keepsRows =
        data.cases.size() >= before->cases.size() &&
        (m_query.listsAudit ? m_campaign.audit() && m_campaign.audit()->cases == m_listed
                            : !m_query.whole().contains(Facet::Validity) || hasSameValidity(*before, data));
    if (!keepsRows)
        return relist();
    std::vector<std::uint8_t> isListed(data.cases.size());
    for (const int number : m_listed)
        isListed[number] = 1;
    std::vector added = regroup();
    std::erase_if(added, [&](int number) { return isListed[number] != 0; });
    if (!added.empty()) {
        beginInsertRows({}, rowCount(), rowCount() + int(added.size()) - 1);
        m_listed.append_range(added);
        m_picked.resize(m_listed.size());
        endInsertRows();
    }
    m_isOutOfOrder |= !m_query.listsAudit && (!added.empty() || !hasSameValidity(*before, data));
    if (m_isOutOfOrder && !m_campaign.isRunning())
        return restoreOrder();
    if (!m_listed.empty())
        emit dataChanged(index(0), index(rowCount() - 1));
    emit groupsChanged(false);
    if (m_current < 0)
        choose(0);
}

/// Whoever has moved on from the first case keeps theirs.
void CaseList::restoreOrder()
{
    const int kept = m_current > 0 ? m_listed[m_current] : -1;
    relist();
    choose(int(std::ranges::find(m_listed, kept) - m_listed.begin()));
}

/// Gives what the query lists now.
std::vector<int> CaseList::regroup()
{
    m_matching.clear();
    m_groups.clear();
    if (!m_campaign.data())
        return {};
    const JudgedCases judged = m_campaign.judged();
    m_matching = matchingCases(judged, m_query.filter, m_query.order);
    m_groups = groupCases(judged, m_matching, m_query.grouping);
    if (m_query.listsAudit) {
        std::vector sample = m_campaign.audit()->cases;
        std::erase_if(sample, [&](int number) { return number >= std::ssize(judged.judgements); });
        return sample;
    }
    return !m_query.group ? m_matching : groupIndex() < 0 ? std::vector<int>() : m_groups[groupIndex()].cases;
}

void CaseList::relist()
{
    m_query.listsAudit &= m_campaign.audit().has_value();
    beginResetModel();
    m_listed = regroup();
    if (m_query.group && groupIndex() < 0) {
        m_query.group.reset();
        m_listed = regroup();
    }
    m_picked.assign(m_listed.size(), 0);
    m_current = m_anchor = -1;
    m_isOutOfOrder = false;
    endResetModel();
    emit groupsChanged(true);
    if (m_listed.empty())
        emit currentChanged();
    else
        choose(m_query.listsAudit ? std::max(0, nextOpenRow(0)) : 0);
}

void CaseList::changeQuery(const std::function<void(Query &)> &change)
{
    m_query.listsAudit = false;
    change(m_query);
    relist();
}

int CaseList::groupIndex() const
{
    const auto found =
        m_query.group ? std::ranges::find(m_groups, *m_query.group, &CaseGroup::key) : m_groups.end();
    return found == m_groups.end() ? -1 : int(found - m_groups.begin());
}

bool CaseList::stepGroup(int step)
{
    const int next = groupIndex() + step;
    if (next < -1 || next >= std::ssize(m_groups))
        return false;
    changeQuery(
        [&](Query &query) { query.group = next < 0 ? std::nullopt : std::optional(m_groups[next].key); });
    return true;
}

QString CaseList::description() const
{
    if (!m_campaign.data())
        return {};
    return m_query.listsAudit ? tr("The audit sample")
                              : qs(describeFilter(*m_campaign.data(), m_query.whole()));
}

void CaseList::choose(int row, Pick pick)
{
    if (row < 0 || row >= rowCount())
        return;
    if (pick != Pick::Range || m_anchor < 0)
        m_anchor = row;
    if (pick == Pick::Toggle) {
        m_picked[row] = !m_picked[row];
    } else {
        std::ranges::fill(m_picked, 0);
        std::fill(m_picked.begin() + std::min(row, m_anchor), m_picked.begin() + std::max(row, m_anchor) + 1,
                  1);
    }
    // The case in the inspector is always among those that a verdict goes to.
    const auto firstPicked = std::ranges::find(m_picked, 1);
    m_current = m_picked[row] || firstPicked == m_picked.end() ? row : int(firstPicked - m_picked.begin());
    m_picked[m_current] = 1;
    emit currentChanged();
}

void CaseList::reveal(int number)
{
    if (!m_query.listsAudit && !std::ranges::contains(m_listed, number)) {
        regroup();
        const auto holdsIt = [&](const CaseGroup &group) {
            return std::ranges::contains(group.cases, number);
        };
        if (const auto group = std::ranges::find_if(m_groups, holdsIt);
            m_query.group && group != m_groups.end())
            m_query.group = group->key;
        relist();
    }
    choose(int(std::ranges::find(m_listed, number) - m_listed.begin()));
}

std::vector<int> CaseList::pickedCases() const
{
    std::vector<int> cases;
    for (auto row = std::ranges::find(m_picked, 1); row != m_picked.end();
         row = std::find(row + 1, m_picked.end(), 1))
        cases.push_back(m_listed[row - m_picked.begin()]);
    return cases;
}

int CaseList::nextOpenRow(int from) const
{
    const int count = rowCount();
    for (int step = 0; step < count; ++step) {
        const int row = (from + step) % count;
        const Seen seen = m_campaign.judged().judgements[m_listed[row]].seen;
        if (m_query.listsAudit ? seen != Seen::Singly : seen == Seen::No)
            return row;
    }
    return -1;
}

int CaseList::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : int(m_listed.size());
}

QVariant CaseList::data(const QModelIndex &index, int role) const
{
    if (!index.isValid() || role != Qt::ToolTipRole)
        return {};
    const JudgedCases judged = m_campaign.judged();
    const int number = m_listed[index.row()];
    const CornerCase &found = judged.data.cases[number];
    const Judgement &judgement = judged.judgements[number];
    const std::vector<std::string> &names = judged.data.campaign.classNames;
    QStringList lines{tr("%1 taken for %2").arg(qs(names[found.label]), qs(names[found.prediction()])),
                      qs(describeRecipe(found.recipe))};
    if (judged.data.validity(number) == Validity::Invalid)
        lines << tr("The validator finds it invalid");
    if (judgement.seen != Seen::No)
        lines << (judgement.seen == Seen::Singly ? tr("%1, seen singly") : tr("%1, judged with a group"))
                     .arg(verdictTitle(judgement.verdict));
    lines << qs(judgement.note);
    return plainToolTip(lines.join('\n').trimmed());
}

} // namespace latentlens
