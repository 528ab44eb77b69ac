#pragma once

#include "widgets/common/Controls.h"
#include "widgets/pages/cases/CaseList.h"

class QPushButton;

namespace latentlens {

/// Draws the audit sample, lists it, and shows the share of real failures as its verdicts come in.
class AuditPanel : public Panel
{
    Q_OBJECT

public:
    AuditPanel(OpenCampaign &campaign, CaseList &list);

private:
    void askAndDraw();
    void showEstimate();

    OpenCampaign &m_campaign;
    CaseList &m_list;
    QLabel *m_share;
    QLabel *m_details;
    QPushButton *m_draw;
    QPushButton *m_review;
};

} // namespace latentlens
