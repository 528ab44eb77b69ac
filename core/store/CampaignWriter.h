#pragma once

#include "core/base/GrowingFile.h"
#include "core/store/Campaigns.h"
#include "core/store/Finds.h"

namespace latentlens {

/// The one writer that a campaign may have at a time. Its files are added to and synced first, and its rows
/// are committed last, so a kill or a full disk loses only what was being written.
class CampaignWriter
{
public:
    /// Creates the campaign if it has no id. Otherwise it goes on from its last commit, with these arguments.
    CampaignWriter(Project &project, const Campaign &campaign);

    /// As it was last committed.
    const Campaign &campaign() const { return m_campaign; }
    /// Empty before the first commit.
    std::string state() const;

    void commit(const Finds &finds, std::span<const Tally> curve = {}, std::string_view state = {},
                bool isFinished = false);

    /// The committed cases, as a data set's table.
    SampleTable table() const;

private:
    Project &m_project;
    Campaign m_campaign;
    std::optional<FileLock> m_lock;
    int m_originalCount = 0;
    std::optional<GrowingFile> m_cases;
    std::optional<GrowingFile> m_originals;
    std::optional<GrowingFile> m_vectors;
};

} // namespace latentlens
