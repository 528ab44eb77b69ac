#pragma once

#include "widgets/common/Theme.h"

#include <QIcon>

namespace latentlens {

/// A drawing from resources/icons by its base name, such as "open" or "reset-view"; null for an unknown name.
/// It takes the theme's colour each time that it is drawn, and the accent while its button is checked.
QIcon themedIcon(const QString &name, Theme::Role role = Theme::Role::Text);

/// A rounded square of one colour, to stand beside the name of a class or a data set.
QIcon colourChip(const QColor &colour);

QIcon applicationIcon();

} // namespace latentlens
