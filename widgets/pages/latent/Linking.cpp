#include "widgets/pages/latent/Linking.h"

#include "widgets/common/Theme.h"
#include "widgets/state/Strings.h"

namespace latentlens {

ClassColours classColoursOf(Workspace &workspace)
{
    const int count = workspace.snapshot() ? workspace.snapshot()->study.classCount() : 0;
    return ClassColours(count, count > ClassColours::paletteSize ? workspace.selection().pinnedClasses()
                                                                 : std::vector<int>());
}

QString classNameOf(const Workspace &workspace, int classIndex)
{
    return qs(workspace.snapshot()->study.className(classIndex));
}

QString setNameOf(const Workspace &workspace, int set)
{
    return qs(workspace.snapshot()->study.sets[set].name);
}

void showClass(Workspace &workspace, int classIndex, int set)
{
    Selection &selection = workspace.selection();
    const QString name = classNameOf(workspace, classIndex);
    selection.setFocus(classIndex, set > 0 ? set : selection.focusSet());

    selection.selectRows(
        set, [&](const LatentTable &table, int row) { return table.labels[row] == classIndex; },
        set < 0 ? name : QObject::tr("%1 in %2").arg(name, setNameOf(workspace, set)));
    workspace.list().setOrder(SampleList::orderByScore("distance"));

    // The list may still be sorting, so the farthest sample is found here.
    const std::vector distances = workspace.snapshot()->pointScores("distance");
    int farthest = -1;
    for (const int point : workspace.list().points()) {
        if (farthest < 0 || distances[point] > distances[farthest])
            farthest = point;
    }
    selection.setCurrent(farthest);
}

void inspectFirst(Workspace &workspace)
{
    const std::vector<int> &points = workspace.list().points();
    workspace.selection().setCurrent(points.empty() ? -1 : points.front());
}

void showRows(Workspace &workspace, std::span<const int> rows, const QString &description)
{
    std::vector<int> points(rows.begin(), rows.end());
    for (int &point : points)
        point += workspace.snapshot()->firstPoint(workspace.selection().focusSet());
    workspace.selection().select(points, description);
    inspectFirst(workspace);
}

void whenShownDataChanges(Workspace &workspace, QObject *panel, const std::function<void()> &refresh)
{
    QObject::connect(&workspace, &Workspace::snapshotChanged, panel, refresh);
    QObject::connect(&workspace.selection(), &Selection::focusChanged, panel, refresh);
    QObject::connect(&Theme::instance(), &Theme::changed, panel, refresh);
}

} // namespace latentlens
