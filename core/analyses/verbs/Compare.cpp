#include "core/analyses/release/Comparison.h"
#include "core/analyses/verbs/Verbs.h"
#include "core/base/Error.h"

namespace latentlens {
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
        return {
            {.name = "before",
             .type = Parameter::Type::Path,
             .label = "Before",
             .help = "The earlier release's project, or a model to run on the later one's sets.",
             .placeholder = "BEFORE",
             .required = true,
             .positional = true},
            {.name = "after",
             .type = Parameter::Type::Path,
             .label = "After",
             .help = "The later project, or a model to run on the earlier one's sets. Without it, --project.",
             .placeholder = "AFTER",
             .positional = true},
            {"same-order", Parameter::Type::Flag, "Same order",
             "States that ready-made vectors without ids have the same samples in the same order on both "
             "sides."}};
    }

    Result compute(const Arguments &arguments, Context &context) const override
    {
        const std::filesystem::path before = arguments.text("before");
        const std::filesystem::path after = arguments.text(arguments.has("after") ? "after" : "project");
        if (after.empty())
            throw Error(Error::Kind::Usage, {}, "There is nothing to compare it with.",
                        "Give two projects, or a project and a model.");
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
                            arguments.flag("same-order"), context);
        for (const Finding &difference : comparison.differences)
            context.note(difference);
        Result result = comparisonResult(comparison, context);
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
