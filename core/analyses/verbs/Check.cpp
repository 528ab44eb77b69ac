#include "core/analyses/release/GateReport.h"
#include "core/analyses/report/Markup.h"
#include "core/analyses/report/PathHider.h"
#include "core/analyses/verbs/OpenedProject.h"
#include "core/analyses/verbs/Verbs.h"
#include "core/base/Error.h"
#include "core/base/Files.h"
#include "core/base/Hash.h"
#include "core/base/Text.h"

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
    writeFile(file, draftRules(release, context));
    context.note({Finding::Severity::Note, "drafted", fmt::format("Wrote {}.", file.string())});
}

void checkOutputs(const Arguments &arguments)
{
    for (const char *flag : outputFlags) {
        if (arguments.has(flag))
            const AtomicFile trial(arguments.text(flag));
    }
}

std::vector<Finding> warningsOf(const Release &release, std::span<const Rule> rules, bool hasBaseline)
{
    std::vector<Finding> warnings = release.study.findings;
    std::erase_if(warnings,
                  [](const Finding &finding) { return finding.severity != Finding::Severity::Warning; });
    if (hasBaseline && !std::ranges::contains(rules, Rule::Scope::CornerCases, &Rule::scope))
        warnings.push_back({Finding::Severity::Warning, "baseline-unused",
                            "The baseline decides nothing, since the rules have no [corner-cases]."});
    return warnings;
}

class Check : public Analysis
{
public:
    std::string name() const override { return "check"; }
    std::string title() const override { return "Release gate"; }
    std::string summary() const override
    {
        return "Hold a project to the rules in a file, and fail if it misses any.";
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
                {"stored", Type::Flag, "Judge the stored figures",
                 "Goes on where the model or a set is not on this machine, and says so in the result."},
                outputFile("out", "JSON file", "Writes what --json prints."),
                outputFile("junit", "JUnit file", "Writes each check as a test case in JUnit XML."),
                outputFile("markdown", "Markdown file", "Writes a summary in Markdown.")};
    }

    /// A CI job publishes these files whatever the status, and would show the last run's pass.
    void discardEarlierOutput(const Arguments &arguments) const override
    {
        // Under any flag, since --junit may be the one that is misspelt.
        for (const auto &[flag, files] : arguments.given()) {
            for (const std::string &file : files) {
                if (file == arguments.text("rules") || file == arguments.text("baseline"))
                    continue;
                if (std::error_code error; isGateReport(file) && !fs::remove(file, error) && error)
                    throw writeError(file, error.value());
            }
        }
        if (const fs::path folder = arguments.text("project"); !folder.empty() && Project::existsAt(folder)) {
            if (const std::shared_ptr project = Project::open(folder); project->isWritable())
                project->setUnfinished(name(), true);
        }
    }

    Result compute(const Arguments &arguments, Context &context) const override
    {
        const fs::path file = arguments.text("rules");
        const Release release = openRelease(arguments.text("project"), context);
        checkOutputs(arguments);
        const std::vector<std::string> gone = verifyInputs(
            release, arguments.flag("stored") ? MissingInputs::Allow : MissingInputs::Refuse, context);
        if (arguments.flag("draft"))
            writeDraft(file, release, context);
        const std::vector<Rule> rules = parseRules(readRulesText(file), file);
        std::optional<Release> baseline;
        if (arguments.has("baseline"))
            baseline = openReleaseBeside(arguments.text("baseline"), release, arguments, context);

        GateReport report{release, baseline ? &*baseline : nullptr};
        report.warnings = warningsOf(release, rules, baseline.has_value());
        report.inputsVerified = gone.empty();
        if (!gone.empty())
            report.warnings.push_back(
                {Finding::Severity::Warning, "stored-figures",
                 fmt::format("This judges the stored figures. Not here to be verified: {}.",
                             join(gone, ", "))});
        for (const Finding &warning : report.warnings)
            context.note(warning);
        report.outcomes = applyRules(rules, release, report.baseline, arguments, context);
        Result result = report.result();
        result.inputHashes = {{"rules", hashFile(file)}, {"project", contentHashOf(release.study)}};
        if (baseline)
            result.inputHashes["baseline"] = contentHashOf(baseline->study);
        const PathHider paths(*release.project, release.study);
        result.json = paths.hideIn(result.json, escapeJson);
        const std::array texts{result.json + '\n', paths.hideIn(report.junit(), escapeXml),
                               paths.hideIn(report.markdown(), escapeMarkdown)};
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
