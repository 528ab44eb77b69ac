#include "widgets/common/Theme.h"

#include <QApplication>
#include <QFile>
#include <QPalette>
#include <QProxyStyle>
#include <QStyleHints>
#include <QWidget>

#include <algorithm>
#include <array>

namespace latentlens {
namespace {

using enum Theme::Role;

struct Entry
{
    Theme::Role role;
    const char *name; ///< Written {name} in the style sheet.
    QRgb light;
    QRgb dark;
};

constexpr auto table = std::to_array<Entry>({
    {Window, "window", 0xf1f3f7, 0x0e1015},
    {Surface, "surface", 0xffffff, 0x171a21},
    {Raised, "raised", 0xffffff, 0x222630},
    {Hover, "hover", 0xe9ecf3, 0x2c313d},
    {Border, "border", 0xdde1e9, 0x2a2f3a},
    {Outline, "outline", 0xc3c9d5, 0x414858},
    {Grid, "grid", 0xe9ecf1, 0x252a34},
    {Text, "text", 0x1b2130, 0xe6e9f0},
    {Muted, "muted", 0x5d6679, 0x9aa3b5},
    {Disabled, "disabled", 0xa3aab8, 0x5c6475},
    {Accent, "accent", 0x3d5ce0, 0x4967ea},
    {AccentHover, "accent-hover", 0x304cc6, 0x5b78f5},
    {AccentSoft, "accent-soft", 0xe4eafd, 0x242f56},
    {AccentText, "accent-text", 0x3350cf, 0x93a8ff},
    {OnAccent, "on-accent", 0xffffff, 0xffffff},
    {Danger, "error", 0xbb2532, 0xff8a90},
    {DangerSoft, "error-soft", 0xfdecee, 0x3a1d23},
    {Warning, "warning", 0x8f5a00, 0xf2bd5a},
    {WarningSoft, "warning-soft", 0xfff5dc, 0x362b14},
    {Success, "success", 0x14774e, 0x5bd0a0},
    {Neutral, "neutral", 0x98a1b3, 0x737d92},
});

class Style : public QProxyStyle
{
public:
    Style()
        : QProxyStyle("Fusion")
    {
    }

    int pixelMetric(PixelMetric metric, const QStyleOption *option, const QWidget *widget) const override
    {
        switch (metric) {
        case PM_LayoutLeftMargin:
        case PM_LayoutTopMargin:
        case PM_LayoutRightMargin:
        case PM_LayoutBottomMargin:
        case PM_LayoutHorizontalSpacing:
        case PM_LayoutVerticalSpacing:
            return Theme::grid;
        case PM_ListViewIconSize:
        case PM_ToolBarIconSize:
            return 2 * Theme::grid + 2;
        default:
            return QProxyStyle::pixelMetric(metric, option, widget);
        }
    }

    int styleHint(StyleHint hint, const QStyleOption *option, const QWidget *widget,
                  QStyleHintReturn *result) const override
    {
        if (hint == SH_DialogButtonBox_ButtonsHaveIcons || hint == SH_ComboBox_Popup ||
            hint == SH_EtchDisabledText)
            return 0;
        return QProxyStyle::styleHint(hint, option, widget, result);
    }
};

QPalette makePalette()
{
    constexpr auto sources = std::to_array<std::pair<QPalette::ColorRole, Theme::Role>>({
        {QPalette::Window, Window},
        {QPalette::WindowText, Text},
        {QPalette::Base, Surface},
        {QPalette::AlternateBase, Window},
        {QPalette::Text, Text},
        {QPalette::Button, Raised},
        {QPalette::ButtonText, Text},
        {QPalette::ToolTipBase, Raised},
        {QPalette::ToolTipText, Text},
        {QPalette::PlaceholderText, Muted},
        {QPalette::Highlight, Accent},
        {QPalette::HighlightedText, OnAccent},
        {QPalette::Accent, Accent},
        {QPalette::Link, AccentText},
        {QPalette::LinkVisited, AccentText},
        {QPalette::Light, Hover},
        {QPalette::Midlight, Border},
        {QPalette::Mid, Outline},
        {QPalette::Dark, Outline},
        {QPalette::Shadow, Outline},
        {QPalette::BrightText, Danger},
    });
    QPalette palette;
    for (const auto &[target, source] : sources)
        palette.setColor(target, Theme::colour(source));
    for (const auto target : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText})
        palette.setColor(QPalette::Disabled, target, Theme::colour(Disabled));
    return palette;
}

double basePointSize()
{
    return QFontInfo(QApplication::font()).pointSizeF();
}

QString makeStyleSheet()
{
    QFile file(":/palettes/widgets.qss");
    QString sheet = file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
    for (const Entry &entry : table)
        sheet.replace(QString("{%1}").arg(entry.name), Theme::colour(entry.role).name());
    return sheet.replace("{title-size}", QString::number(qRound(basePointSize() * 1.9)) + "pt");
}

} // namespace

Theme &Theme::instance()
{
    static Theme theme;
    return theme;
}

void Theme::apply(Mode mode)
{
    instance().m_mode = mode;
    if (qApp->styleSheet().isEmpty())
        QApplication::setStyle(new Style);
    QApplication::setPalette(makePalette());
    qApp->setStyleSheet(makeStyleSheet());
    emit instance().changed();
}

Theme::Mode Theme::mode()
{
    return instance().m_mode;
}

Theme::Mode Theme::desktopMode()
{
    return QGuiApplication::styleHints()->colorScheme() == Qt::ColorScheme::Dark ? Mode::Dark : Mode::Light;
}

QColor Theme::colour(Role role)
{
    const Entry &entry = *std::ranges::find(table, role, &Entry::role);
    return QColor::fromRgb(mode() == Mode::Dark ? entry.dark : entry.light);
}

QColor Theme::colour(Role role, double opacity)
{
    QColor result = colour(role);
    result.setAlphaF(float(opacity));
    return result;
}

QFont Theme::smallFont(QFont::Weight weight)
{
    QFont font = QApplication::font();
    font.setPointSizeF(std::max(8.25, basePointSize() * 0.85));
    font.setWeight(weight);
    return font;
}

void Theme::setStyleProperty(QWidget *widget, const char *name, const QVariant &value)
{
    widget->setProperty(name, value);
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
    widget->update();
}

} // namespace latentlens
