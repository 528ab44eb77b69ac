#include "core/analyses/Analysis.h"
#include "core/analyses/CommonFlags.h"
#include "core/base/Error.h"
#include "core/model/OpenModel.h"
#include "core/release/comparison/Comparison.h"
#include "core/robustness/ConditionFlag.h"

namespace latentlens {
namespace flags::compare {

const Option<std::string> before{
    {.name = "before",
     .type = Parameter::Type::Path,
     .label = "Before",
     .help = "The earlier release's project, or a model to run on the later one's sets.",
     .placeholder = "BEFORE",
     .required = true,
     .positional = true}};
const Option<std::string> after{
    {.name = "after",
     .type = Parameter::Type::Path,
     .label = "After",
     .help = "The later project, or a model to run on the earlier one's sets. Without it, --project.",
     .placeholder = "AFTER",
     .positional = true}};
const Option<bool> sameOrder{
    Parameter{"same-order", Parameter::Type::Flag, "Same order",
              "States that ready-made vectors without ids have the same samples in the same order on both "
              "sides."}};

} // namespace flags::compare

namespace {

class Compare : public Analysis
{
public:
    std::string name() const override { return "compare"; }
    std::string title() const override { return "Comparison"; }
    std::string summary() const override
    {
        return "Compare a release with another, or with a model, by class, with the samples that broke and "
               "were fixed.";
    }
    bool keepsResult() const override { return true; }

protected:
    Parameters ownParameters() const override
    {
        return {flags::compare::before, flags::compare::after, flags::compare::sameOrder,
                flags::robustness::condition};
    }

    Result compute(const Arguments &arguments, Context &context) const override
    {
        const std::filesystem::path before = arguments[flags::compare::before];
        const std::filesystem::path after =
            arguments.text(arguments.has(flags::compare::after) ? "after" : "project");
        if (after.empty())
            throw Error(Error::Kind::Usage, {}, "There is nothing to compare it with.",
                        "Give two projects, or a project and a model.");
        const std::vector conditions = givenConditions(arguments);
        const bool startsBefore = Project::existsAt(before);
        for (const std::filesystem::path &path : {before, after}) {
            if (std::error_code ignored; !std::filesystem::exists(path, ignored))
                throw Error(Error::Kind::Input, path, "There is no such project or model.",
                            "Check the path.");
        }
        if (!startsBefore && !Project::existsAt(after))
            throw Error(Error::Kind::Usage, after,
                        "Neither side is a project, so there are no sets to compare on.",
                        "Analyse one of the models into a project, and give that in its place.");
        const Release first = openRelease(startsBefore ? before : after, context);
        const Release second = openReleaseBeside(startsBefore ? after : before, first, arguments, context);
        const Comparison comparison =
            compareReleases(startsBefore ? first : second, startsBefore ? second : first,
                            arguments[flags::compare::sameOrder], context);
        for (const Finding &difference : comparison.differences)
            context.note(difference);
        Result result = comparisonResult(comparison, context);
        addConditions(result, comparison, conditions, parseDevice(arguments[flags::common::device]), context);
        const auto warnings =
            std::ranges::count(comparison.differences, Finding::Severity::Warning, &Finding::severity);
        result.scalars.push_back({"Like with like", warnings == 0 ? "Yes" : "No: see the warnings"});
        return result;
    }
};

} // namespace

std::unique_ptr<Analysis> createCompare()
{
    return std::make_unique<Compare>();
}

} // namespace latentlens
