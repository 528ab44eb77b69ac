#pragma once

#include "widgets/common/Controls.h"

class QComboBox;
class QPushButton;

namespace latentlens {

class Arguments;
struct Campaign;
class CampaignQueue;
class OpenCampaign;
class Workspace;

/// Chooses the campaign, says how it stands, and pauses, stops, resumes, lengthens, renames and deletes it.
class CampaignBar : public Panel
{
    Q_OBJECT

public:
    CampaignBar(Workspace &workspace, OpenCampaign &campaign, CampaignQueue &queue, QWidget *tabs,
                QAction *launch);

private:
    void goOn(const char *flag);
    void edit(const Campaign &campaign, Arguments change);
    void rename();
    void remove();
    void listCampaigns();
    void listWaiting();
    void showState();
    QString stateText() const;

    Workspace &m_workspace;
    OpenCampaign &m_campaign;
    CampaignQueue &m_queue;
    QComboBox *m_choice;
    ElidedLabel *m_state;
    QPushButton *m_pause;
    QPushButton *m_stop;
    QPushButton *m_resume;
    QPushButton *m_more;
    QPushButton *m_edit;
    QPushButton *m_waiting;
};

} // namespace latentlens
