#include "core/analyses/KeptResults.h"
#include "core/base/Text.h"
#include "core/release/Release.h"
#include "core/release/report/Sections.h"

#include <fmt/format.h>

namespace latentlens {
namespace {

std::string titleOf(const std::string &verb, const Analyses &installed)
{
    const auto found = std::ranges::find(installed, verb, &Analysis::name);
    return found == installed.end() ? verb : (*found)->title();
}

/// Gives how many it took out.
template <typename Part>
std::int64_t keepFirst(std::vector<Part> &parts, std::size_t most)
{
    const std::size_t before = parts.size();
    parts.resize(std::min(before, most));
    return std::int64_t(before - parts.size());
}

std::string markupOf(const KeptResult &kept, const Study &study)
{
    Result result = kept.read();
    std::vector<Scalar> origin{{"Command", kept.command}};
    for (const auto &[input, hash] : result.inputHashes)
        origin.push_back({"Hash of " + input, hash});
    if (result.ruleFailed)
        origin.push_back({"Outcome", "A rule or a test failed"});
    result.scalars.insert_range(result.scalars.begin(), origin);
    flagIfOutOfDate(result, study);
    // They qualify all the rest.
    if (!result.notes.empty())
        result.tables.insert(result.tables.begin(), notesTable(result.notes));
    const std::int64_t leftOut =
        keepFirst(result.plots, 4) + keepFirst(result.tables, 5) + keepFirst(result.imageSets, 2);
    return html::element("h3", "Run of " + kept.run.finished) + html::of(result) +
           html::element("p",
                         leftOut == 0 ? ""
                                      : fmt::format("The window shows {} more.",
                                                    counted(leftOut, "chart, table or gallery",
                                                            "charts, tables and galleries")),
                         "note");
}

} // namespace

std::vector<html::Section> keptResultSections(const ReportSource &source, const Analyses &installed)
{
    constexpr std::size_t mostRuns = 3;
    std::vector<html::Section> sections;
    for (const std::string &verb : verbsWithResults(source.project)) {
        source.progress.step("Reading the kept results", 0, 0);
        const std::vector<KeptResult> runs = keptResults(source.project, verb);
        html::Section &section = sections.emplace_back(titleOf(verb, installed));
        section.markup =
            html::element("p",
                          fmt::format("{}Each is as it was stored, for the inputs that the project had then.",
                                      runs.size() > mostRuns ? fmt::format("The newest {} of {}. ", mostRuns,
                                                                           counted(std::ssize(runs), "run"))
                                                             : ""),
                          "note");
        for (const KeptResult &kept : std::span(runs).first(std::min(mostRuns, runs.size())))
            section.markup += markupOf(kept, source.study);
    }
    return sections;
}

} // namespace latentlens
