#pragma once

#include "core/analyses/KeptResults.h"
#include "widgets/pages/cases/OpenCampaign.h"

#include <QStackedWidget>

class QComboBox;

namespace latentlens {

class EmptyState;
class ResultView;

/// Figures about the open campaign, read in the background while they are in sight.
class ResultTab : public QWidget
{
    Q_OBJECT

public:
    /// Null while there is none.
    ResultPointer result() const { return m_result; }
    bool isBusy() const { return m_reader.isBusy(); }

protected:
    ResultTab(Workspace &workspace, OpenCampaign &campaign);

    /// Called only while there is a campaign.
    virtual void read() = 0;
    void refresh();
    void showResult(const ResultPointer &result);
    void showEvent(QShowEvent *event) override;

    Workspace &workspace() const { return m_workspace; }
    OpenCampaign &campaign() const { return m_campaign; }
    EmptyState &emptyState() const { return *m_empty; }
    JobChannel &reader() { return m_reader; }

private:
    Workspace &m_workspace;
    OpenCampaign &m_campaign;
    QStackedWidget *m_stack;
    EmptyState *m_empty;
    ResultView *m_view;
    ResultPointer m_result;
    JobChannel m_reader;
};

/// Coverage, failures and LSCD over the iterations: live from this window's run, and else from the project.
class CurvesTab : public ResultTab
{
    Q_OBJECT

public:
    CurvesTab(Workspace &workspace, OpenCampaign &campaign);

protected:
    void read() override;

private:
    bool isLive() const;
};

/// Starts a verb on the open campaign, and shows the results that the project keeps of that.
class CampaignVerbTab : public ResultTab
{
    Q_OBJECT

public:
    CampaignVerbTab(Workspace &workspace, OpenCampaign &campaign, const QString &verb, const QString &command,
                    const QString &purpose);

    QAction *runAction() const { return m_runAction; }

signals:
    void started();

protected:
    void read() override;

private:
    void openDialog();
    void listKept(const std::vector<KeptResult> &kept);
    void readKept(int index);
    bool isLive() const;
    void showState();

    QString m_verb;
    QString m_purpose;
    QAction *m_runAction;
    QComboBox *m_history;
    Arguments m_lastArguments;
    std::vector<KeptResult> m_kept;
    QWidget *m_header = nullptr;
};

} // namespace latentlens
