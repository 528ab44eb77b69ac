#include "widgets/pages/cases/CampaignQueue.h"

#include "core/verbs/Verbs.h"
#include "widgets/state/Workspace.h"

namespace latentlens {

CampaignQueue::CampaignQueue(Workspace &workspace)
    : m_workspace(workspace)
{
    connect(&workspace.jobs(), &JobChannel::verbChanged, this, [this] { startNext(true); });
    connect(&workspace, &Workspace::folderChanged, this, [this] {
        m_waiting.clear();
        emit changed();
    });
}

bool CampaignQueue::isRunning() const
{
    return m_workspace.jobs().unfinished("fuzz") > 0;
}

void CampaignQueue::add(const Arguments &arguments)
{
    m_waiting.push_back(arguments);
    startNext(false);
}

void CampaignQueue::remove(const Arguments &arguments)
{
    if (const auto found = std::ranges::find(m_waiting, arguments); found != m_waiting.end())
        m_waiting.erase(found);
    emit changed();
}

void CampaignQueue::startNext(bool hasWaited)
{
    if (!isRunning() && !m_waiting.empty()) {
        const Arguments arguments = m_waiting.front();
        m_waiting.pop_front();
        emit aboutToStart(arguments, hasWaited);
        m_workspace.run(findAnalysis("fuzz"), arguments);
    }
    emit changed();
}

} // namespace latentlens
