#pragma once

#include "widgets/common/ClassColours.h"
#include "widgets/state/Workspace.h"

// What several panels do in the same way.
namespace latentlens {

ClassColours classColoursOf(Workspace &workspace);
QString classNameOf(const Workspace &workspace, int classIndex);
QString setNameOf(const Workspace &workspace, int set);

/// Lights the class up in that set, or in all for -1, and lists its farthest samples first.
void showClass(Workspace &workspace, int classIndex, int set);

/// Puts the first listed sample into the inspector.
void inspectFirst(Workspace &workspace);

/// Selects these rows of the set in focus.
void showRows(Workspace &workspace, std::span<const int> rows, const QString &description);

/// Calls back whenever what a panel draws from may have changed: the snapshot, the focus or the theme.
void whenShownDataChanges(Workspace &workspace, QObject *panel, const std::function<void()> &refresh);

} // namespace latentlens
