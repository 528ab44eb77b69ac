#include "core/analyses/Json.h"
#include "core/analyses/report/Markup.h"
#include "core/analyses/report/PathHider.h"
#include "core/analyses/report/Sections.h"
#include "core/analyses/verbs/OpenedProject.h"
#include "core/analyses/verbs/Verbs.h"
#include "core/base/Files.h"
#include "core/base/Installation.h"
#include "core/base/Text.h"

#include <fmt/chrono.h>

namespace latentlens {
namespace {

class Report : public Analysis
{
public:
    std::string name() const override { return "report"; }
    std::string title() const override { return "Report"; }
    std::string summary() const override
    {
        return "Write all that a project holds as one printable HTML file.";
    }

protected:
    Parameters ownParameters() const override
    {
        return {OpenedProject::parameter(),
                outputFile("out", "File to write", "The HTML file to write.", true),
                {.name = "title",
                 .label = "Title",
                 .help = "The report's heading. Without it, the project's name.",
                 .placeholder = "TEXT"}};
    }

    Result compute(const Arguments &arguments, Context &context) const override
    {
        const OpenedProject opened(arguments, context);
        const std::filesystem::path out = arguments.text("out");
        AtomicFile file(out);

        const StudyScores scores = opened.scores(context);
        const ReportSource source{*opened.project, opened.study, scores, opened.device, context};
        std::vector sections{overviewSection(source), classSection(source), campaignSection(source),
                             mutationSection(source)};
        sections.append_range(keptResultSections(source));
        sections.push_back(provenanceSection(source));

        const std::string whole = html::document(
            arguments.has("title") ? arguments.text("title")
                                   : std::filesystem::canonical(opened.project->folder()).filename().string(),
            fmt::format("How well the test data exercises the network. Written by LatentLens {} on {:%F}.",
                        productVersion(), std::chrono::system_clock::now()),
            sections);
        const std::string page = PathHider(*opened.project, opened.study).hideIn(whole, escapeXml);
        context.checkpoint();
        file.write(page);
        file.commit();

        std::vector<std::string> titles(sections.size());
        std::ranges::transform(sections, titles.begin(), &html::Section::title);
        return {.scalars = {{"Report", out.string()}, {"Sections", join(titles, ", ")}},
                .json = jsonText({{"file", out.string()}, {"sections", titles}, {"bytes", page.size()}})};
    }
};

} // namespace

std::unique_ptr<Analysis> createReport()
{
    return std::make_unique<Report>();
}

} // namespace latentlens
