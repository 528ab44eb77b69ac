#pragma once

#include "core/fuzzing/review/CaseGroups.h"
#include "widgets/state/JobChannel.h"

namespace latentlens {

class Workspace;

/// The campaign under review. It follows the project, whoever writes there. A step of the review shows at
/// once and is written in the background.
class OpenCampaign : public QObject
{
    Q_OBJECT

public:
    explicit OpenCampaign(Workspace &workspace);

    /// Nothing is read while nobody looks.
    void setWatched(bool watched);
    void choose(std::int64_t id);
    /// Opens the next campaign that is created, as soon as it is.
    void followNext();

    const std::vector<Campaign> &campaigns() const { return m_state.campaigns; }
    /// Null while there is no campaign.
    const std::shared_ptr<const CampaignCases> &data() const { return m_state.data; }
    /// Null while there is no case, and if the pictures are lost.
    const std::shared_ptr<const CampaignImages> &images() const { return m_state.images; }
    /// What could not be read, if anything.
    const std::optional<Error> &problem() const { return m_state.problem; }
    bool isRunning() const { return m_state.isRunning; }
    bool isBusy() const { return m_queue.isBusy(); }

    /// Only while there is a campaign.
    JudgedCases judged() const { return {*m_state.data, m_judgements}; }
    const ReviewLog &log() const { return m_state.log; }
    const std::optional<AuditSample> &audit() const { return m_state.audit; }

    /// Gives how many cases it changed. A step that changes none is not kept.
    int record(const ReviewStep &step);
    void undo();
    void redo();
    void setAudit(const AuditSample &sample);

signals:
    /// Also stands for a change of the review. Before is null if this is another campaign.
    void casesChanged(const std::shared_ptr<const latentlens::CampaignCases> &before);
    void reviewChanged();

private:
    struct State
    {
        std::vector<Campaign> campaigns;
        std::shared_ptr<const CampaignCases> data;
        std::shared_ptr<const CampaignImages> images;
        bool isRunning = false;
        ReviewLog log;
        std::optional<AuditSample> audit;
        std::optional<Error> problem;
    };

    struct CampaignRequest
    {
        std::int64_t id = -1;
        std::optional<std::int64_t> followsAfter; ///< A newer campaign than this one wins.

        bool operator==(const CampaignRequest &) const = default;
    };

    static State read(const Project &project, const CampaignRequest &request);
    void refresh();
    void install(State state);
    void replayLog();
    void write(const std::function<void(VerdictStore &)> &change);

    Workspace &m_workspace;
    std::shared_ptr<Project> m_project;
    State m_state;
    std::vector<Judgement> m_judgements;
    CampaignRequest m_request;
    int m_writeCount = 0;
    bool m_isWatched = false;
    bool m_isStale = false;
    JobChannel m_queue; ///< One for reading and writing, so that a read holds all earlier steps.
};

} // namespace latentlens
