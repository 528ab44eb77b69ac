#include "core/base/Text.h"
#include "core/store/Relabels.h"
#include "widgets/state/Strings.h"
#include "widgets/state/Workspace.h"

namespace latentlens {

class Workspace::Relabelling : public QUndoCommand
{
public:
    Relabelling(Workspace &workspace, std::span<const int> points, int classIndex)
        : QUndoCommand(Workspace::tr("relabelling %1").arg(qs(counted(std::ssize(points), "sample"))))
        , m_workspace(workspace)
        , m_snapshot(workspace.m_snapshot)
        , m_samples(m_snapshot->samplesOf(points))
        , m_class(classIndex)
    {
    }

    void redo() override
    {
        write([step = m_step, snapshot = m_snapshot, samples = m_samples, label = m_class](Project &project) {
            *step = latentlens::relabel(project, snapshot->study, samples, label);
        });
    }

    void undo() override
    {
        write([step = m_step](Project &project) { undoRelabel(project, *step); });
    }

private:
    void write(const std::function<void(Project &)> &change)
    {
        m_workspace.m_marks.writer().submit(
            Workspace::tr("Saving labels"),
            [change, &workspace = m_workspace, project = m_workspace.m_project](Context &) {
                change(*project);
                return [&workspace] { workspace.reload(); };
            });
    }

    Workspace &m_workspace;
    SnapshotPointer m_snapshot;
    std::vector<SampleRef> m_samples;
    int m_class;
    std::shared_ptr<std::int64_t> m_step = std::make_shared<std::int64_t>(); ///< Only the writer touches it.
};

void Workspace::relabel(std::span<const int> points, int classIndex)
{
    if (m_marks.canChange() && !points.empty())
        m_marks.undoStack().push(new Relabelling(*this, points, classIndex));
}

} // namespace latentlens
