#pragma once

#include "widgets/common/Theme.h"

#include <QStringList>

/// What the window remembers between runs.
namespace latentlens::preferences {

/// The desktop's, until the user chooses.
Theme::Mode theme();
void setTheme(Theme::Mode mode);

QByteArray geometry();
void setGeometry(const QByteArray &geometry);

/// The latest first, without those that are gone.
QStringList recentProjects();
void addRecentProject(const QString &folder);

} // namespace latentlens::preferences
