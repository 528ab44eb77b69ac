#pragma once

#include "widgets/common/Controls.h"
#include "widgets/pages/cases/CaseList.h"

class QComboBox;
class QMenu;

namespace latentlens {

/// The filter, the groups, and how far the review has come.
class GroupPanel : public Panel
{
    Q_OBJECT

public:
    GroupPanel(OpenCampaign &campaign, CaseList &list);

private:
    void fillFacetMenu(QMenu &menu, Facet facet);
    void showQuery();
    void showProgress();

    OpenCampaign &m_campaign;
    CaseList &m_list;
    QComboBox *m_grouping;
    QVBoxLayout *m_chips;
    QLabel *m_progress;
    std::optional<CaseFilter> m_shownFilter;
};

} // namespace latentlens
