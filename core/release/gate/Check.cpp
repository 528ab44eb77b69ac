#include "core/analyses/Analysis.h"
#include "core/analyses/CommonFlags.h"
#include "core/base/Error.h"
#include "core/base/Files.h"
#include "core/base/Hash.h"
#include "core/base/Text.h"
#include "core/release/Markup.h"
#include "core/release/PathHider.h"
#include "core/release/gate/GateReport.h"
#include "core/study/OpenedProject.h"

#include <fmt/format.h>

namespace latentlens {
namespace flags::check {

const Option<std::string> rules{{.name = "rules",
                                 .type = Parameter::Type::Path,
                                 .label = "Rules file",
                                 .help = "The rules, as TOML.",
                                 .placeholder = "RULES",
                                 .required = true,
                                 .positional = true}};
const Option<std::string> baseline{Parameter{
    "baseline", Parameter::Type::Path, "Last release",
    "The last release's project or model, against which broken samples and regressions are counted."}};
const Option<bool> draft{
    Parameter{"draft", Parameter::Type::Flag, "Draft the rules",
              "First writes the rules file, with limits a little short of this project's figures."}};
const Option<bool> stored{
    Parameter{"stored", Parameter::Type::Flag, "Judge the stored figures",
              "Goes on where the model or a set is not on this machine, and says so in the result."}};
const Option<std::string> out{outputFile("out", "JSON file", "Writes what --json prints.")};
const Option<std::string> junit{
    outputFile("junit", "JUnit file", "Writes each check as a test case in JUnit XML.")};
const Option<std::string> markdown{outputFile("markdown", "Markdown file", "Writes a summary in Markdown.")};

} // namespace flags::check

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
    for (const Finding &finding : relabelFindings(release.study))
        warnings.emplace_back(finding).severity = Finding::Severity::Warning;
    const auto usesBaseline = [](const Rule &rule) {
        return rule.scope == Rule::Scope::CornerCases || rule.kind.gauge == Gauge::Broken;
    };
    if (hasBaseline && std::ranges::none_of(rules, usesBaseline))
        warnings.push_back(
            {Finding::Severity::Warning, "baseline-unused",
             "The baseline decides nothing, since the rules have no max-broken or [corner-cases]."});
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
        return {flags::check::rules, OpenedProject::parameter(), flags::check::baseline,
                flags::check::draft, flags::check::stored,       flags::check::out,
                flags::check::junit, flags::check::markdown};
    }

    /// A CI job publishes these files whatever the status, and would show the last run's pass.
    void discardEarlierOutput(const Arguments &arguments) const override
    {
        // Under any flag, since --junit may be the one that is misspelt.
        for (const auto &[flag, files] : arguments.given()) {
            for (const std::string &file : files) {
                if (file == arguments[flags::check::rules] || file == arguments[flags::check::baseline])
                    continue;
                if (std::error_code error; isGateReport(file) && !fs::remove(file, error) && error)
                    throw writeError(file, error.value());
            }
        }
        if (const fs::path folder = arguments[flags::common::project];
            !folder.empty() && Project::existsAt(folder)) {
            if (const std::shared_ptr project = Project::open(folder); project->isWritable())
                project->setUnfinished(name(), true);
        }
    }

    Result compute(const Arguments &arguments, Context &context) const override
    {
        const fs::path file = arguments[flags::check::rules];
        const Release release = openRelease(arguments[flags::common::project], context);
        checkOutputs(arguments);
        const std::vector<std::string> gone = verifyInputs(
            release, arguments[flags::check::stored] ? MissingInputs::Allow : MissingInputs::Refuse, context);
        if (arguments[flags::check::draft])
            writeDraft(file, release, context);
        const std::vector<Rule> rules = parseRules(readRulesText(file), file);
        std::optional<Release> baseline;
        if (arguments.has(flags::check::baseline))
            baseline = openReleaseBeside(arguments[flags::check::baseline], release, arguments, context);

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
