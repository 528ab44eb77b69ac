#pragma once

#include "widgets/common/ClassColours.h"
#include "widgets/state/Workspace.h"

class QListWidget;

// What several panels do in the same way.
namespace latentlens {

ClassColours classColoursOf(Workspace &workspace);
QString classNameOf(const Workspace &workspace, int classIndex);
QString setNameOf(const Workspace &workspace, int set);

/// What a sample's label was before the user gave it one, or nothing.
QString describeRelabel(const Workspace &workspace, SampleRef sample);
/// One line for each column that has a value.
QString describeMetadata(const Snapshot &snapshot, int point);

/// Lights the class up in that set, or in all for -1, and lists its farthest samples first.
void showClass(Workspace &workspace, int classIndex, int set);

/// Lights its samples up, lists them in its order, and inspects the first.
void showProblem(Workspace &workspace, const std::shared_ptr<const Problem> &problem);

/// Selects a group of a column in that set, or in all for -1.
void showGroup(Workspace &workspace, const std::string &column, int group, int set);
/// One for each. Predictions have their classes' colours; past the palette's end, the colours of others
/// repeat.
std::vector<QColor> groupColours(Workspace &workspace, const SampleColumn &groups);
/// A column with more is one of ids.
inline constexpr std::size_t mostShownGroups = 2000;

/// Keeps the items that are there, so that the scroll position and the keyboard's place stay.
void resizeList(QListWidget &list, int count);

/// Puts the first listed sample into the inspector.
void inspectFirst(Workspace &workspace);

/// Selects these rows of the set in focus.
void showRows(Workspace &workspace, std::span<const int> rows, const QString &description);

/// Calls back whenever what a panel draws from may have changed: the snapshot, the focus or the theme.
void whenShownDataChanges(Workspace &workspace, QObject *panel, const std::function<void()> &refresh);

} // namespace latentlens
