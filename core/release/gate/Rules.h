#pragma once

#include "core/analyses/Result.h"
#include "core/base/Error.h"
#include "core/data/transforms/Conditions.h"

#include <filesystem>
#include <optional>

namespace latentlens {

enum class Gauge {
    Accuracy,
    Precision,
    Count,
    LscdRatio,
    Overlap,
    Broken,
    Loss,
    Problems,
    Skipped,
    StillFailing,
    Regressions
};

/// A key of the rules file.
struct RuleKind
{
    std::string key;
    Gauge gauge;
    bool isMinimum;
    ValueFormat format;
    std::size_t detector = 0; ///< For problems, a place in detectors().
};

struct Rule
{
    enum class Scope { Set, EachClass, OneClass, EachValue, OneValue, UnderCondition, CornerCases };

    Scope scope = Scope::Set;
    std::string set;
    std::string className;
    RuleKind kind;
    double limit = 0;
    int line = 0; ///< 0 for a limit that holds without being written.
    std::string column;
    std::string value; ///< Of that column, or one of its groups.
    Condition condition;
};

const RuleKind &ruleKind(Gauge gauge);

/// In the order of their lines. Anything unknown or out of range is an Error that names the file and the
/// line.
std::vector<Rule> parseRules(std::string_view text, const std::filesystem::path &file);
/// The line, from 1, that an error of parseRules names.
std::optional<std::int64_t> lineOf(const Error &error);
/// The text of a rules file, in any usual encoding.
std::string readRulesText(const std::filesystem::path &file);

/// A set's or a class's name as a rules file has to spell it.
std::string ruleKey(std::string_view name);

} // namespace latentlens
