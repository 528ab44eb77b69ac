#pragma once

#include "widgets/pages/cases/OpenCampaign.h"

#include <QAbstractListModel>

namespace latentlens {

/// The gallery's rows: the cases of one group among those that pass the filter. A verdict never moves a row,
/// and a running campaign only appends, so nothing shifts under the reviewer's hands.
class CaseList : public QAbstractListModel
{
    Q_OBJECT

public:
    struct Query
    {
        CaseFilter filter;
        Facet grouping = Facet::Confusion;
        std::optional<GroupKey> group; ///< None lists all groups.
        CaseOrder order = CaseOrder::MostTelling;
        bool listsAudit = false; ///< The audit sample takes the place of all that.

        /// The filter with the group in it.
        CaseFilter whole() const;
    };

    enum class Pick { Only, Range, Toggle };

    explicit CaseList(OpenCampaign &campaign);

    const Query &query() const { return m_query; }
    void changeQuery(const std::function<void(Query &)> &change);
    /// Steps through the groups, and says whether there was one.
    bool stepGroup(int step);

    /// All that pass the filter.
    const std::vector<int> &matching() const { return m_matching; }
    const std::vector<CaseGroup> &groups() const { return m_groups; }
    /// -1 for none.
    int groupIndex() const;
    const std::vector<int> &listed() const { return m_listed; }
    QString description() const;

    /// -1 for none.
    int currentRow() const { return m_current; }
    int currentCase() const { return m_current < 0 ? -1 : m_listed[m_current]; }
    void choose(int row, Pick pick = Pick::Only);
    /// Goes to its group if need be. A case that the filter keeps out stays out.
    void reveal(int number);
    bool isPicked(int row) const { return m_picked[row] != 0; }
    std::vector<int> pickedCases() const;
    /// The first row from there on, wrapping round, that has no verdict; in the audit, none of its own.
    int nextOpenRow(int from) const;

    int rowCount(const QModelIndex &parent = {}) const override;
    QVariant data(const QModelIndex &index, int role) const override;

signals:
    /// The groups or the query. With isRelisted, the rows too are others than before.
    void groupsChanged(bool isRelisted);
    void currentChanged();

private:
    void follow(const std::shared_ptr<const CampaignCases> &before);
    std::vector<int> regroup();
    void relist();
    void restoreOrder();

    OpenCampaign &m_campaign;
    Query m_query;
    std::vector<int> m_matching;
    std::vector<CaseGroup> m_groups;
    std::vector<int> m_listed;
    std::vector<std::uint8_t> m_picked; ///< By row.
    int m_current = -1;
    int m_anchor = -1;
    bool m_isOutOfOrder = false; ///< A running campaign's cases join at the end.
};

} // namespace latentlens
