#pragma once

#include "app/gui/MainWindow.h"
#include "tests/app/Cli.h"
#include "widgets/space/SpaceView.h"

namespace latentlens::test {

/// Generous, since a busy machine must not fail a test.
inline constexpr int patience = 120'000;

/// The real window, and a user's hands.
class Driver
{
public:
    Driver();

    template <typename T>
    T &find(const QString &name = {})
    {
        T *found = name.isEmpty() ? window.findChild<T *>() : window.findChild<T *>(name);
        if (!found)
            qFatal("The window has no %s %s.", T::staticMetaObject.className(), qPrintable(name));
        return *found;
    }

    void settle();
    /// Makes a project with the command line, and opens it.
    void openAnalysed(const Words &inputs);
    void drop(const QStringList &paths);
    void choose(const QString &box, const QString &entry);
    void trigger(const QString &action);
    /// Triggers an action that asks for one text.
    void triggerAndAnswer(const QString &action, const QString &answer);
    void showTab(const QString &title);
    void toggleItem(const QString &list, int row);
    void clickBar(int classIndex, int series);
    void enclose(const QString &tool, const QRect &area, Qt::KeyboardModifiers modifiers = {});

    SpaceView &view() { return find<SpaceView>(); }
    Workspace &workspace() { return window.workspace(); }
    const Snapshot &snapshot() { return *workspace().snapshot(); }
    const std::vector<int> &listed() { return workspace().list().points(); }
    int labelOf(int point);

    ScratchFolder folder;
    MainWindow window;
};

} // namespace latentlens::test
