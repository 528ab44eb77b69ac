#include "core/analyses/release/GateReport.h"
#include "core/analyses/study/Export.h"
#include "core/analyses/verbs/OpenedProject.h"
#include "core/analyses/verbs/Verbs.h"
#include "core/base/Error.h"
#include "core/base/Files.h"
#include "core/base/Hash.h"

#include <fmt/format.h>

namespace latentlens {
namespace fs = std::filesystem;
namespace {

constexpr std::array outputFlags{"out", "junit", "markdown"};

void writeDraft(const fs::path &file, const Release &release, Context &context)
{
    if (std::error_code ignored; fs::exists(file, ignored))
        throw Error(Error::Kind::Usage, file, "It exists, and a draft would replace what you wrote.",
                    "Leave out --draft, or give another file.");
    protectInputs(*release.project, release.study, file);
    writeFile(file, draftRules(release, context));
    context.note({Finding::Severity::Note, "drafted", fmt::format("Wrote {}.", file.string())});
}

void checkOutputs(const Arguments &arguments, const Release &release)
{
    for (const char *flag : outputFlags) {
        if (!arguments.has(flag))
            continue;
        protectInputs(*release.project, release.study, arguments.text(flag));
        const AtomicFile trial(arguments.text(flag));
    }
}

class Check : public Analysis
{
public:
    std::string name() const override { return "check"; }
    std::string title() const override { return "Release gate"; }
    std::string summary() const override
    {
        return "Hold a project to the rules in a file, and exit with 1 if any fails.";
    }
    bool keepsResult() const override { return true; }

protected:
    Parameters ownParameters() const override
    {
        using Type = Parameter::Type;
        return {{.name = "rules",
                 .type = Type::Path,
                 .label = "Rules file",
                 .help = "The rules, as TOML.",
                 .placeholder = "RULES",
                 .required = true,
                 .positional = true},
                OpenedProject::parameter(),
                {"baseline", Type::Path, "Last release",
                 "The last release's project or model, against which regressions are counted."},
                {"draft", Type::Flag, "Draft the rules",
                 "First writes the rules file, with limits a little short of this project's figures."},
                outputFile("out", "JSON file", "Writes what --json prints."),
                outputFile("junit", "JUnit file", "Writes each check as a test case in JUnit XML."),
                outputFile("markdown", "Markdown file", "Writes a summary in Markdown.")};
    }

    Result compute(const Arguments &arguments, Context &context) const override
    {
        const fs::path file = arguments.text("rules");
        const Release release = openRelease(arguments.text("project"), context);
        checkOutputs(arguments, release);
        if (arguments.flag("draft"))
            writeDraft(file, release, context);
        const std::vector<Rule> rules = parseRules(readRulesText(file), file);
        for (const Finding &finding : release.study.findings) {
            if (finding.severity == Finding::Severity::Warning)
                context.note(finding);
        }
        std::optional<Release> baseline;
        if (arguments.has("baseline"))
            baseline = openReleaseBeside(arguments.text("baseline"), release, arguments, context);

        const GateReport report{
            release, applyRules(rules, release, baseline ? &*baseline : nullptr, arguments, context)};
        Result result = report.result();
        result.inputHashes = {{"rules", hashFile(file)}, {"project", contentHashOf(release)}};
        const std::array texts{result.json + '\n', report.junit(), report.markdown()};
        for (std::size_t index = 0; index < texts.size(); ++index) {
            if (arguments.has(outputFlags.at(index)))
                writeFile(arguments.text(outputFlags.at(index)), texts.at(index));
        }
        return result;
    }
};

} // namespace

std::unique_ptr<Analysis> createCheck()
{
    return std::make_unique<Check>();
}

} // namespace latentlens
