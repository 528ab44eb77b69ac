#pragma once

#include "widgets/state/JobChannel.h"
#include "widgets/state/Snapshot.h"

class QAction;

namespace latentlens {

class SpaceView;
class Workspace;

/// Gives the cloud a line from each original to its corner cases. The view owns it.
class CaseLinks : public QObject
{
    Q_OBJECT

public:
    /// The toggle shows only in a project that has corner cases.
    CaseLinks(Workspace &workspace, SpaceView &view, QAction &toggle);

    bool isBusy() const { return m_reader.isBusy(); }

private:
    void follow();

    Workspace &m_workspace;
    SpaceView &m_view;
    QAction &m_toggle;
    SnapshotPointer m_linked; ///< Whose points the links are.
    JobChannel m_reader;
};

} // namespace latentlens
