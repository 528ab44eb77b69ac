#pragma once

#include <QString>

#include <filesystem>
#include <string_view>

namespace latentlens {

inline QString qs(std::string_view text)
{
    return QString::fromUtf8(text.data(), qsizetype(text.size()));
}

inline QString pathText(const std::filesystem::path &path)
{
    return qs(path.native());
}

/// Tooltips take markup, so users' text has to be escaped for them.
inline QString plainToolTip(const QString &text)
{
    return text.isEmpty() ? text : "<qt>" + text.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

/// Buttons, tabs and menus take an ampersand for a shortcut.
inline QString plainCaption(QString text)
{
    return text.replace('&', "&&");
}

} // namespace latentlens
