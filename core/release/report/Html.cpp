#include "core/release/report/Html.h"

#include "core/base/Files.h"
#include "core/base/Hash.h"
#include "core/base/Installation.h"
#include "core/base/Text.h"
#include "core/data/images/ImageFiles.h"
#include "core/release/Markup.h"
#include "core/release/report/SvgPlot.h"

#include <fmt/format.h>

namespace latentlens::html {
namespace {

const char *alignmentOf(const Table::Column &column)
{
    return column.format == ValueFormat::Text ? "" : "number";
}

std::string cutNote(std::size_t shown, std::size_t total)
{
    return shown == total ? std::string()
                          : element("p",
                                    fmt::format("The first {} of {}. The project holds all.",
                                                grouped(std::int64_t(shown)), grouped(std::int64_t(total))),
                                    "note");
}

} // namespace

std::string element(std::string_view tag, std::string_view text, std::string_view styleClass)
{
    return fmt::format("<{0}{1}>{2}</{0}>", tag,
                       styleClass.empty() ? "" : fmt::format(" class=\"{}\"", styleClass), escapeXml(text));
}

std::string dataUrl(const cv::Mat &picture)
{
    return "data:image/png;base64," + base64(encodePng(picture));
}

std::string legend(std::span<const LegendEntry> entries)
{
    std::string markup = "<p class=\"legend\">";
    for (const auto &[name, colour] : entries)
        markup += fmt::format("<span><i style=\"background:{}\"></i>{}</span> ", colour, escapeXml(name));
    return markup + "</p>";
}

std::string of(std::span<const Scalar> scalars)
{
    std::string markup;
    for (const Scalar &scalar : scalars)
        markup += element("dt", scalar.label) + element("dd", formatValue(scalar.value, scalar.format));
    return markup.empty() ? markup : "<dl>" + markup + "</dl>\n";
}

std::string of(const Table &table, std::size_t mostRows)
{
    if (table.rows.empty())
        return {};
    std::string markup = "<table>" + element("caption", table.title) + "<thead><tr>";
    for (const Table::Column &column : table.columns)
        markup += element("th", column.title, alignmentOf(column));
    markup += "</tr></thead><tbody>\n";
    const std::span shown = std::span(table.rows).first(std::min(mostRows, table.rows.size()));
    for (const std::vector<Value> &row : shown) {
        markup += "<tr>";
        for (std::size_t index = 0; index < std::min(row.size(), table.columns.size()); ++index)
            markup += element("td", formatValue(row[index], table.columns[index].format),
                              alignmentOf(table.columns[index]));
        markup += "</tr>\n";
    }
    return markup + "</tbody></table>\n" + cutNote(shown.size(), table.rows.size());
}

std::string of(const ImageSet &images)
{
    constexpr std::size_t most = 24;
    if (images.entries.empty())
        return {};
    std::string markup = element("h4", images.title) + "<div class=\"gallery\">";
    const std::span shown = std::span(images.entries).first(std::min(most, images.entries.size()));
    for (const ImageSet::Entry &entry : shown) {
        markup += "<figure><div>";
        for (const cv::Mat &picture : entry.pictures)
            markup += fmt::format(R"(<img alt="" src="{}"/>)", dataUrl(picture));
        markup += "</div>" + element("figcaption", entry.caption) + "</figure>\n";
    }
    return markup + "</div>\n" + cutNote(shown.size(), images.entries.size());
}

std::string of(const Result &result)
{
    constexpr std::size_t mostRows = 45;
    std::string markup = of(result.scalars);
    for (const Plot &plot : result.plots)
        markup += plotFigure(plot);
    for (const Table &table : result.tables)
        markup += of(table, mostRows);
    for (const ImageSet &images : result.imageSets)
        markup += of(images);
    return markup;
}

std::string document(const std::string &title, const std::string &subtitle, std::span<const Section> sections)
{
    std::string contents;
    std::string body;
    for (int number = 0; const Section &section : sections) {
        ++number;
        contents += fmt::format("<a href=\"#part-{}\">{}</a> ", number, escapeXml(section.title));
        body += fmt::format("<section id=\"part-{}\">{}\n{}</section>\n", number,
                            element("h2", section.title), section.markup);
    }
    // The policy holds the page to its promise: whatever it contains, it runs nothing and fetches nothing.
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'"/>
{}<style>
{}</style></head><body>
{}{}<nav>{}</nav>
{}</body></html>
)",
                       element("title", title), readFile(resourceFolder() / "palettes" / "report.css"),
                       element("h1", title), element("p", subtitle, "note"), contents, body);
}

} // namespace latentlens::html
