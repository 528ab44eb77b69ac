#include "core/release/gate/GateReport.h"

#include "core/base/Files.h"
#include "core/base/Json.h"
#include "core/base/Text.h"
#include "core/release/Markup.h"

#include <fmt/format.h>

namespace latentlens {
namespace {

using enum RuleOutcome::Status;

const char *nameOf(RuleOutcome::Status status)
{
    return status == Passed ? "passed" : status == Failed ? "failed" : "undefined";
}

std::string groupOf(const Rule &rule)
{
    return rule.scope == Rule::Scope::CornerCases ? "reviewed corner cases" : rule.set;
}

std::string subjectOf(const Rule &rule)
{
    if (rule.scope == Rule::Scope::UnderCondition)
        return rule.set + ": " + rule.condition.text();
    if (!rule.column.empty())
        return fmt::format("{}: {}{}", rule.set, rule.column,
                           rule.scope == Rule::Scope::OneValue ? ' ' + rule.value : "");
    return rule.scope == Rule::Scope::OneClass ? rule.set + ": " + rule.className : groupOf(rule);
}

/// With more digits where the usual ones would make a miss look like a tie.
std::pair<std::string, std::string> valueAndLimit(const RuleOutcome &outcome)
{
    const std::string value = formatValue(outcome.value, outcome.rule.kind.format);
    const std::string limit = formatValue(outcome.rule.limit, outcome.rule.kind.format);
    if (value == limit && outcome.status() == Failed)
        return {fmt::format("{}", outcome.value), fmt::format("{}", outcome.rule.limit)};
    return {value, limit};
}

std::string messageOf(const RuleOutcome &outcome)
{
    const auto [value, limit] = valueAndLimit(outcome);
    return fmt::format("{}, and it must be at {} {}.{}{}", value,
                       outcome.rule.kind.isMinimum ? "least" : "most", limit,
                       outcome.detail.empty() ? "" : " ", outcome.detail);
}

std::int64_t countOf(std::span<const RuleOutcome> outcomes, RuleOutcome::Status status)
{
    return std::ranges::count(outcomes, status, &RuleOutcome::status);
}

std::string verdictOf(std::span<const RuleOutcome> outcomes)
{
    const std::int64_t missed = std::ssize(outcomes) - countOf(outcomes, Passed);
    return missed == 0
               ? fmt::format("Passed: {} of {}", grouped(std::ssize(outcomes)),
                             counted(std::ssize(outcomes), "check"))
               : fmt::format("Failed: {} of {}", grouped(missed), counted(std::ssize(outcomes), "check"));
}

Table tableOf(std::span<const RuleOutcome> outcomes, bool passed)
{
    Table table{.title = passed ? "Passed" : "Not passed",
                .columns = {{"Of"},
                            {"Rule"},
                            {"Value", ValueFormat::Number},
                            {"Limit", ValueFormat::Number},
                            {"Detail"}},
                .printedRows = passed ? 0 : SIZE_MAX};
    for (const RuleOutcome &outcome : outcomes) {
        if ((outcome.status() == Passed) == passed) {
            const auto [value, limit] = valueAndLimit(outcome);
            table.rows.push_back(
                {subjectOf(outcome.rule), outcome.rule.kind.key, value, limit, outcome.detail});
        }
    }
    return table;
}

std::string markdownOf(const Table &table)
{
    constexpr std::size_t mostRows = 200;
    std::string text = "| Of | Rule | Value | Limit | Detail |\n|---|---|--:|--:|---|\n";
    for (const std::vector<Value> &row : std::span(table.rows).first(std::min(mostRows, table.rows.size()))) {
        for (const Value &cell : row)
            text += "| " + escapeMarkdown(std::get<std::string>(cell)) + ' ';
        text += "|\n";
    }
    if (table.rows.size() > mostRows)
        text += fmt::format("\nThe first {} of {}.\n", mostRows, grouped(std::ssize(table.rows)));
    return text;
}

Json modelHashOf(const Release &release)
{
    return release.study.model.empty() ? Json() : Json(release.study.modelHash);
}

Json outcomeJson(const RuleOutcome &outcome)
{
    const Rule &rule = outcome.rule;
    return {{"rule", rule.kind.key},
            {"set", rule.scope == Rule::Scope::CornerCases ? Json() : Json(rule.set)},
            {"class", rule.scope == Rule::Scope::OneClass ? Json(rule.className) : Json()},
            {"output", outcome.output == noClass ? Json() : Json(outcome.output)},
            {"column", rule.column.empty() ? Json() : Json(rule.column)},
            {"group", rule.scope == Rule::Scope::OneValue ? Json(rule.value) : Json()},
            {"condition", rule.scope == Rule::Scope::UnderCondition ? Json(rule.condition.text()) : Json()},
            {"line", rule.line == 0 ? Json() : Json(rule.line)},
            {"limit", rule.limit},
            {"value", outcome.value},
            {"status", nameOf(outcome.status())},
            {"detail", outcome.detail}};
}

} // namespace

Result GateReport::result() const
{
    const Study &study = release.study;
    Result result{.scalars = {{"Gate", verdictOf(outcomes)}, {"Project", release.name}},
                  .ruleFailed = countOf(outcomes, Passed) < std::ssize(outcomes)};
    if (!inputsVerified)
        result.scalars.push_back({"Judged", "The stored figures, without their files"});
    if (!study.model.empty())
        result.scalars.push_back({"Model", study.model.filename().string()});
    if (baseline)
        result.scalars.push_back({"Baseline", baseline->name});
    for (const bool passed : {false, true}) {
        if (Table table = tableOf(outcomes, passed); !table.rows.empty())
            result.tables.push_back(std::move(table));
    }
    Json json{{"passed", !result.ruleFailed},
              {"model_hash", modelHashOf(release)},
              {"inputs_verified", inputsVerified},
              {"baseline",
               baseline ? Json{{"name", baseline->name}, {"model_hash", modelHashOf(*baseline)}} : Json()},
              {"findings", toJson(warnings)}};
    for (const RuleOutcome::Status status : {Passed, Failed, Undefined})
        json["counts"][nameOf(status)] = countOf(outcomes, status);
    for (const RuleOutcome &outcome : outcomes)
        json["checks"].push_back(outcomeJson(outcome));
    result.json = jsonText(json);
    return result;
}

std::string GateReport::junit() const
{
    std::string cases;
    for (const RuleOutcome &outcome : outcomes) {
        const Rule &rule = outcome.rule;
        cases += fmt::format(R"(    <testcase classname="{}" name="{}">)", escapeXml(groupOf(rule)),
                             escapeXml(subjectOf(rule) + ": " + rule.kind.key));
        if (outcome.status() != Passed)
            cases += fmt::format(R"(<failure type="{0}" message="{1}">{1}</failure>)",
                                 nameOf(outcome.status()), escapeXml(messageOf(outcome)));
        cases += "</testcase>\n";
    }
    std::string said = baseline ? fmt::format("Baseline: {}\n", baseline->name) : "";
    for (const Finding &warning : warnings)
        said += fmt::format("Warning: {}\n", warning.message);
    if (!said.empty())
        cases += fmt::format("    <system-out>{}</system-out>\n", escapeXml(said));
    return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="{1}" failures="{2}">
  <testsuite name="{0}" tests="{1}" failures="{2}" errors="0" skipped="0">
{3}  </testsuite>
</testsuites>
)",
                       escapeXml("LatentLens: " + release.name), outcomes.size(),
                       std::ssize(outcomes) - countOf(outcomes, Passed), cases);
}

std::string GateReport::markdown() const
{
    std::string text =
        fmt::format("## LatentLens: {}\n\n**{}**\n", escapeMarkdown(release.name), verdictOf(outcomes));
    if (const Study &study = release.study; !study.model.empty())
        text += fmt::format("\nModel: {}, SHA-256 `{}`\n", escapeMarkdown(study.model.filename().string()),
                            study.modelHash);
    if (baseline)
        text += fmt::format("\nBaseline: {}\n", escapeMarkdown(baseline->name));
    for (const Finding &warning : warnings)
        text += fmt::format("\n> **Warning:** {}\n", escapeMarkdown(warning.message));
    if (const Table missed = tableOf(outcomes, false); !missed.rows.empty())
        text += '\n' + markdownOf(missed);
    if (const Table passed = tableOf(outcomes, true); !passed.rows.empty())
        text += fmt::format("\n<details><summary>{} passed</summary>\n\n{}\n</details>\n",
                            grouped(std::ssize(passed.rows)), markdownOf(passed));
    return text;
}

bool isGateReport(const std::filesystem::path &file)
{
    if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored))
        return false;
    const std::string head = InputFile(file).head(1024);
    const bool hasVerdict = head.contains("\n\n**Passed: ") || head.contains("\n\n**Failed: ");
    return (head.starts_with("## LatentLens: ") && hasVerdict) ||
           (head.starts_with("<?xml") && head.contains(R"(<testsuite name="LatentLens: )")) ||
           (head.starts_with("{\n  \"passed\": ") && head.contains(R"("model_hash": )"));
}

} // namespace latentlens
