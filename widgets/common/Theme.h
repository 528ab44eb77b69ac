#pragma once

#include <QColor>
#include <QFont>
#include <QObject>

class QWidget;

namespace latentlens {

/// The one table of colours behind the widgets, the 3D view and the charts.
///
/// The style sheet knows these properties:
/// - QPushButton `primary` (bool);
/// - QLabel `role`: title, heading, muted;
/// - QFrame `role`: panel, card, banner-error, banner-warning, drop-target (with `active` under a drag).
class Theme : public QObject
{
    Q_OBJECT

public:
    enum class Mode { Light, Dark };
    enum class Role {
        Window,  ///< Behind and between the panels.
        Surface, ///< Panels, lists, charts and the cloud's background.
        Raised,  ///< Buttons, cards, menus and tooltips.
        Hover,
        Border,
        Outline, ///< Of controls; stronger than Border.
        Grid,
        Text,
        Muted,
        Disabled,
        Accent,
        AccentHover,
        AccentSoft, ///< Behind what is selected.
        AccentText, ///< The accent where it must be read on a surface.
        OnAccent,
        Danger,
        DangerSoft,
        Warning,
        WarningSoft,
        Success,
        Neutral, ///< Data that has no colour of its own.
    };

    /// Margins and spacings are multiples of this.
    static constexpr int grid = 8;

    static Theme &instance();

    /// Styles the whole application. Call it once the QApplication exists, and again to switch.
    static void apply(Mode mode);
    static Mode mode();
    static Mode desktopMode();

    static QColor colour(Role role);
    static QColor colour(Role role, double opacity);

    /// For axes, legends and captions.
    static QFont smallFont(QFont::Weight weight = QFont::Normal);

    /// Sets a property that the style sheet reads, also on a widget that is already shown.
    static void setStyleProperty(QWidget *widget, const char *name, const QVariant &value);

signals:
    void changed();

private:
    Theme() = default;

    Mode m_mode = Mode::Light;
};

} // namespace latentlens
