#include "app/gui/Preferences.h"

#include "core/store/Project.h"

#include <QSettings>

namespace latentlens::preferences {
namespace {

constexpr int mostRecent = 6;

QSettings settings()
{
    return QSettings("latentlens", "window");
}

} // namespace

Theme::Mode theme()
{
    const QString chosen = settings().value("theme").toString();
    return chosen.isEmpty()   ? Theme::desktopMode()
           : chosen == "dark" ? Theme::Mode::Dark
                              : Theme::Mode::Light;
}

void setTheme(Theme::Mode mode)
{
    settings().setValue("theme", mode == Theme::Mode::Dark ? "dark" : "light");
}

QByteArray geometry()
{
    return settings().value("geometry").toByteArray();
}

void setGeometry(const QByteArray &geometry)
{
    settings().setValue("geometry", geometry);
}

QStringList recentProjects()
{
    QStringList folders = settings().value("recent").toStringList();
    folders.removeIf([](const QString &folder) { return !Project::existsAt(folder.toStdString()); });
    return folders;
}

void addRecentProject(const QString &folder)
{
    QStringList folders = QStringList{folder} + recentProjects();
    folders.removeDuplicates();
    settings().setValue("recent", folders.mid(0, mostRecent));
}

} // namespace latentlens::preferences
