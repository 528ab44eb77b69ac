#include "widgets/pages/cases/OpenCampaign.h"

#include "widgets/state/Workspace.h"

namespace latentlens {

OpenCampaign::OpenCampaign(Workspace &workspace)
    : m_workspace(workspace)
{
    connect(&workspace, &Workspace::snapshotChanged, this, &OpenCampaign::refresh);
    connect(&workspace.jobs(), &JobChannel::verbChanged, this, &OpenCampaign::refresh);
    connect(&workspace.jobs(), &JobChannel::shown, this, [this](const QString &verb) {
        if (verb == "fuzz" && m_request.followsAfter)
            refresh();
    });
    connect(&m_queue, &JobChannel::busyChanged, this, [this] {
        if (m_isStale)
            refresh();
    });
    // The screen must not go on showing a verdict that the project does not hold.
    connect(&m_queue, &JobChannel::failed, this, [this](const Error &error) {
        m_isStale = true;
        emit m_workspace.failed(error);
    });
}

void OpenCampaign::setWatched(bool watched)
{
    m_isWatched = watched;
    refresh();
}

void OpenCampaign::choose(std::int64_t id)
{
    m_request = {id};
    refresh();
}

void OpenCampaign::followNext()
{
    m_request.followsAfter = m_state.campaigns.empty() ? -1 : m_state.campaigns.back().id;
}

OpenCampaign::State OpenCampaign::read(const Project &project, const CampaignRequest &request)
{
    State state;
    try {
        state.campaigns = listCampaigns(project);
        if (state.campaigns.empty())
            return state;
        const auto wanted = std::ranges::find(state.campaigns, request.id, &Campaign::id);
        const Campaign &newest = state.campaigns.back();
        const bool takesNewest =
            wanted == state.campaigns.end() || (request.followsAfter && newest.id > *request.followsAfter);
        const auto data =
            std::make_shared<const CampaignCases>(readCases(project, takesNewest ? newest : *wanted));
        const VerdictStore store(project, data->campaign);
        state.log = store.log();
        state.audit = store.audit();
        state.isRunning = latentlens::isRunning(data->campaign);
        state.data = data;
        if (!data->cases.empty())
            state.images = std::make_shared<const CampaignImages>(data->campaign);
    } catch (...) {
        state.problem = currentError();
    }
    return state;
}

void OpenCampaign::refresh()
{
    if (m_project != m_workspace.project()) {
        m_project = m_workspace.project();
        m_request = {};
        install({});
    }
    m_isStale = m_project != nullptr;
    if (!m_project || !m_isWatched || m_queue.isBusy())
        return;
    m_isStale = false;
    m_queue.submit(
        {}, [this, project = m_project, request = m_request, writeCount = m_writeCount](Context &) {
            return [this, project, request, writeCount, state = read(*project, request)]() mutable {
                if (project != m_project || request != m_request) {
                    m_isStale = true;
                    return;
                }
                const bool isSame =
                    state.data && m_state.data && state.data->campaign.id == m_state.data->campaign.id;
                if (isSame && writeCount != m_writeCount) {
                    state.log = m_state.log;
                    state.audit = m_state.audit;
                    m_isStale = true;
                }
                install(std::move(state));
            };
        });
}

void OpenCampaign::install(State state)
{
    const std::shared_ptr before = m_state.data;
    m_state = std::move(state);
    const std::int64_t id = m_state.data ? m_state.data->campaign.id : m_request.id;
    m_request.id = id;
    if (m_request.followsAfter &&
        ((m_state.isRunning && id > *m_request.followsAfter) || m_workspace.jobs().unfinished("fuzz") == 0))
        m_request.followsAfter.reset();
    replayLog();
    emit casesChanged(before && m_state.data && before->campaign.id == id ? before : nullptr);
}

void OpenCampaign::replayLog()
{
    m_judgements = m_state.log.judgements(m_state.data ? int(m_state.data->cases.size()) : 0);
}

void OpenCampaign::write(const std::function<void(VerdictStore &)> &change)
{
    ++m_writeCount;
    // It never checks for a cancel, so closing the window waits for it.
    m_queue.submit({}, [project = m_project, data = m_state.data, change](Context &) {
        VerdictStore store(*project, data->campaign);
        change(store);
        return nullptr;
    });
    emit reviewChanged();
}

int OpenCampaign::record(const ReviewStep &step)
{
    const int changed = step.applyTo(m_judgements);
    if (changed == 0)
        return 0;
    ReviewLog &log = m_state.log;
    log.steps.resize(log.doneCount++);
    log.steps.push_back(step);
    write([step](VerdictStore &store) { store.add(step); });
    return changed;
}

void OpenCampaign::undo()
{
    if (m_state.log.doneCount == 0)
        return;
    --m_state.log.doneCount;
    replayLog();
    write([](VerdictStore &store) { store.undo(); });
}

void OpenCampaign::redo()
{
    ReviewLog &log = m_state.log;
    if (log.doneCount == log.steps.size())
        return;
    log.steps[log.doneCount++].applyTo(m_judgements);
    write([](VerdictStore &store) { store.redo(); });
}

void OpenCampaign::setAudit(const AuditSample &sample)
{
    m_state.audit = sample;
    write([sample](VerdictStore &store) { store.setAudit(sample); });
}

} // namespace latentlens
