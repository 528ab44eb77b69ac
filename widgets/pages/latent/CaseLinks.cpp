#include "widgets/pages/latent/CaseLinks.h"

#include "core/store/Campaigns.h"
#include "widgets/space/SpaceView.h"
#include "widgets/state/Workspace.h"

#include <QAction>

namespace latentlens {
namespace {

bool holdsCases(const StudySet &set)
{
    return set.format == campaignFormat;
}

std::vector<Link> linksOf(const Snapshot &snapshot, const Project &project)
{
    std::vector<Link> links;
    const LoadedStudy &study = snapshot.study;
    for (int set = 0; set < study.setCount(); ++set) {
        const std::optional campaign =
            holdsCases(study.sets[set]) ? findCampaign(project, study.sets[set].name) : std::nullopt;
        if (!campaign)
            continue;
        const CampaignCases data = readCases(project, *campaign);
        const std::vector originals = findOriginals(study, data.originals);
        for (int row = 0; row < std::min(study.tables[set]->size(), int(data.cases.size())); ++row) {
            if (const std::optional<SampleRef> &original = originals[data.cases[row].original])
                links.push_back({snapshot.pointOf(*original), snapshot.pointOf({set, row})});
        }
    }
    return links;
}

/// Whether each point of the earlier snapshot has the same number in the later one, as in a running campaign.
bool keepsNumbers(const Snapshot &earlier, const Snapshot &later)
{
    const int last = earlier.study.setCount() - 1;
    return later.study.setCount() > last && later.study.sets[last].name == earlier.study.sets[last].name &&
           std::ranges::equal(std::span(earlier.study.tables).first(last),
                              std::span(later.study.tables).first(last)) &&
           (holdsCases(later.study.sets[last]) || later.study.tables[last] == earlier.study.tables[last]);
}

} // namespace

CaseLinks::CaseLinks(Workspace &workspace, SpaceView &view, QAction &toggle)
    : QObject(&view)
    , m_workspace(workspace)
    , m_view(view)
    , m_toggle(toggle)
{
    toggle.setVisible(false);
    connect(&workspace, &Workspace::snapshotChanged, this, &CaseLinks::follow);
    connect(&toggle, &QAction::toggled, this, &CaseLinks::follow);
    connect(&m_reader, &JobChannel::failed, &workspace, &Workspace::failed);
}

void CaseLinks::follow()
{
    const SnapshotPointer snapshot = m_workspace.snapshot();
    const bool hasCases =
        snapshot && m_workspace.project() && std::ranges::any_of(snapshot->study.sets, holdsCases);
    m_toggle.setVisible(hasCases);
    if (!hasCases || !m_toggle.isChecked() || (m_linked && !keepsNumbers(*m_linked, *snapshot))) {
        m_linked.reset();
        m_view.setLinks({});
    }
    if (!hasCases || !m_toggle.isChecked() || (m_linked && m_linked->hasSamePoints(*snapshot)))
        return m_reader.abandon();
    m_reader.replace({}, [this, snapshot, project = m_workspace.project()](Context &) {
        return [this, snapshot, links = linksOf(*snapshot, *project)] {
            m_linked = snapshot;
            m_view.setLinks(links);
        };
    });
}

} // namespace latentlens
