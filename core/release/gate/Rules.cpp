#include "core/release/gate/Rules.h"

#include "core/base/Files.h"
#include "core/base/Json.h"
#include "core/base/Text.h"
#include "core/data/common/TextFile.h"
#include "core/diagnosis/Detector.h"
#include "core/release/gate/Spelling.h"

#include <fmt/format.h>
#include <toml++/toml.h>

namespace latentlens {
namespace {

using enum Rule::Scope;

constexpr std::string_view linePrefix = "Line ";

const std::vector<RuleKind> &kinds()
{
    static const std::vector all = [] {
        std::vector list{RuleKind{"min-accuracy", Gauge::Accuracy, true, ValueFormat::Share},
                         RuleKind{"min-count", Gauge::Count, true, ValueFormat::Count},
                         RuleKind{"min-lscd-ratio", Gauge::LscdRatio, true, ValueFormat::Number},
                         RuleKind{"max-lscd-ratio", Gauge::LscdRatio, false, ValueFormat::Number},
                         RuleKind{"min-precision", Gauge::Precision, true, ValueFormat::Share},
                         RuleKind{"max-overlap", Gauge::Overlap, false, ValueFormat::Number},
                         RuleKind{"max-broken", Gauge::Broken, false, ValueFormat::Count},
                         RuleKind{"max-loss", Gauge::Loss, false, ValueFormat::Share},
                         RuleKind{"max-skipped", Gauge::Skipped, false, ValueFormat::Count},
                         RuleKind{"max-failing", Gauge::StillFailing, false, ValueFormat::Share},
                         RuleKind{"max-regressions", Gauge::Regressions, false, ValueFormat::Count}};
        for (std::size_t place = 0; place < detectors().size(); ++place) {
            if (const char *name = detectors()[place].countedAs)
                list.push_back(
                    {std::string("max-") + name, Gauge::Problems, false, ValueFormat::Count, place});
        }
        return list;
    }();
    return all;
}

bool applies(Gauge gauge, Rule::Scope scope)
{
    if (gauge == Gauge::StillFailing || gauge == Gauge::Regressions)
        return scope == CornerCases;
    if (scope == UnderCondition || gauge == Gauge::Loss)
        return scope == UnderCondition && (gauge == Gauge::Accuracy || gauge == Gauge::Loss);
    if (scope == EachValue || scope == OneValue)
        return gauge == Gauge::Accuracy || gauge == Gauge::Count || gauge == Gauge::Overlap;
    return gauge == Gauge::Skipped ? scope == Set : scope != CornerCases;
}

class RuleReader
{
public:
    explicit RuleReader(std::filesystem::path file)
        : m_file(std::move(file))
    {
    }

    std::vector<Rule> read(const toml::table &root)
    {
        for (const auto &[key, node] : root) {
            if (key == "corner-cases")
                readLimits(tableAt(key, node), {.scope = CornerCases});
            else if (key == "sets")
                for (const auto &[name, set] : tableAt(key, node))
                    readLimits(tableAt(name, set), {.scope = Set, .set = std::string(name)});
            else if (!node.is_table())
                fail(key.source(), fmt::format("\"{}\" stands under no heading.", key.str()),
                     "Put it below one, such as [sets.test].");
            else
                fail(key.source(), fmt::format("\"{}\" is not known here.", key.str()),
                     fmt::format("{} A set's heading is [sets.{}].",
                                 suggestName(key, std::vector<std::string>{"sets", "corner-cases"}),
                                 ruleKey(key)));
        }
        if (m_rules.empty())
            throw Error(Error::Kind::Input, m_file, "It holds no rule, so it would let anything pass.",
                        "check --draft writes rules to start from.");
        std::ranges::stable_sort(m_rules, {}, &Rule::line);
        return std::move(m_rules);
    }

    [[noreturn]] void fail(const toml::source_region &place, std::string_view cause, std::string remedy) const
    {
        throw Error(Error::Kind::Input, m_file, fmt::format("{}{}: {}", linePrefix, place.begin.line, cause),
                    std::move(remedy));
    }

private:
    [[noreturn]] void failUnknown(const toml::key &key, const std::vector<std::string> &known) const
    {
        const auto kind = std::ranges::find(kinds(), key.str(), &RuleKind::key);
        fail(key.source(), fmt::format("\"{}\" is not known here.", key.str()),
             kind == kinds().end()               ? suggestName(key, known)
             : applies(kind->gauge, CornerCases) ? "It belongs below [corner-cases]."
             : kind->gauge == Gauge::Loss        ? R"(It belongs below [sets.NAME.conditions."NAME=VALUE"].)"
                                                 : "It belongs below [sets.NAME].");
    }

    const toml::table &tableAt(const toml::key &key, const toml::node &node) const
    {
        if (!node.is_table())
            fail(key.source(), fmt::format("\"{}\" has a value where a heading belongs.", key.str()),
                 "Limits stand below [sets.NAME], [sets.NAME.each-class], [sets.NAME.classes.NAME], "
                 "[sets.NAME.columns.NAME.each-value], [sets.NAME.columns.NAME.values.NAME] or "
                 "[corner-cases].");
        if (node.as_table()->empty())
            fail(key.source(), fmt::format("The heading of \"{}\" has no rule below it.", key.str()),
                 "Add one, or remove the heading, which checks nothing.");
        return *node.as_table();
    }

    void readLimits(const toml::table &table, const Rule &place)
    {
        std::vector<std::string> known;
        for (const RuleKind &kind : kinds()) {
            if (applies(kind.gauge, place.scope))
                known.emplace_back(kind.key);
        }
        if (place.scope == Set)
            known.insert(known.end(), {"each-class", "classes", "columns", "conditions"});
        for (const auto &[key, node] : table) {
            if (!std::ranges::contains(known, key.str()))
                failUnknown(key, known);
            if (key == "each-class")
                readLimits(tableAt(key, node), {EachClass, place.set});
            else if (key == "classes")
                for (const auto &[name, limits] : tableAt(key, node))
                    readLimits(tableAt(name, limits), {OneClass, place.set, std::string(name)});
            else if (key == "conditions")
                for (const auto &[name, limits] : tableAt(key, node))
                    readLimits(tableAt(name, limits),
                               {.scope = UnderCondition, .set = place.set, .condition = conditionAt(name)});
            else if (key == "columns")
                for (const auto &[name, limits] : tableAt(key, node))
                    readColumn(tableAt(name, limits), {.set = place.set, .column = std::string(name)});
            else
                readLimit(key, node, place);
        }
    }

    Condition conditionAt(const toml::key &key) const
    {
        try {
            return Condition::parse(key.str());
        } catch (const Error &error) {
            fail(key.source(), error.cause(), error.remedy());
        }
    }

    void readColumn(const toml::table &table, Rule place)
    {
        for (const auto &[key, node] : table) {
            if (key != "each-value" && key != "values")
                fail(key.source(), fmt::format("\"{}\" is not known here.", key.str()),
                     "A column's limits stand below its each-value, or its values.NAME.");
            place.scope = key == "values" ? OneValue : EachValue;
            if (place.scope == EachValue) {
                readLimits(tableAt(key, node), place);
                continue;
            }
            for (const auto &[name, limits] : tableAt(key, node)) {
                place.value = name;
                readLimits(tableAt(name, limits), place);
            }
        }
    }

    void readLimit(const toml::key &key, const toml::node &node, Rule rule)
    {
        rule.kind = *std::ranges::find(kinds(), key.str(), &RuleKind::key);
        rule.limit = node.is_number() ? node.value<double>().value_or(NAN) : NAN;
        rule.line = int(key.source().begin.line);
        const bool isShare = rule.kind.format == ValueFormat::Share;
        const bool isCount = rule.kind.format == ValueFormat::Count;
        if (!std::isfinite(rule.limit) || rule.limit < 0 || (isShare && rule.limit > 1) ||
            (isCount && !node.is_integer()))
            fail(key.source(), fmt::format("{} cannot have this value.", key.str()),
                 isShare   ? "Give a share from 0 to 1, such as 0.95, without quotes."
                 : isCount ? "Give a whole number, 0 or more, without quotes."
                           : "Give a number, 0 or more, without quotes.");
        m_rules.push_back(std::move(rule));
    }

    std::filesystem::path m_file;
    std::vector<Rule> m_rules;
};

} // namespace

const RuleKind &ruleKind(Gauge gauge)
{
    return *std::ranges::find(kinds(), gauge, &RuleKind::gauge);
}

std::vector<Rule> parseRules(std::string_view text, const std::filesystem::path &file)
{
    RuleReader reader(file);
    try {
        return reader.read(toml::parse(text));
    } catch (const toml::parse_error &error) {
        reader.fail(error.source(), std::string(error.description()) + '.',
                    "The file is TOML: write numbers as 0.95, and put a name in quotes if it has more than A "
                    "to Z, digits, - and _.");
    }
}

std::optional<std::int64_t> lineOf(const Error &error)
{
    std::string_view cause = error.cause();
    if (!cause.starts_with(linePrefix))
        return std::nullopt;
    cause.remove_prefix(linePrefix.size());
    return parseInteger(cause.substr(0, cause.find(':')));
}

std::string readRulesText(const std::filesystem::path &file)
{
    constexpr std::uint64_t mostBytes = 10'000'000;
    if (InputFile(file).size() > mostBytes)
        throw Error(Error::Kind::Limit, file, "It is over 10 MB, the limit for a rules file.",
                    "Check that this is the right file.");
    return data::readText(file);
}

std::string ruleKey(std::string_view name)
{
    const auto isPlain = [](unsigned char letter) {
        return (letter < 0x80 && std::isalnum(letter)) || letter == '-' || letter == '_';
    };
    // TOML's strings have JSON's escapes.
    return !name.empty() && std::ranges::all_of(name, isPlain) ? std::string(name) : jsonText(Json(name));
}

} // namespace latentlens
