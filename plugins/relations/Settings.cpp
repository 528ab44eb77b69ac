#include "plugins/relations/Settings.h"

#include "core/analyses/InputArguments.h"
#include "core/base/Error.h"
#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens::relations {
namespace {

using Type = Parameter::Type;

Parameter count(const char *name, const char *label, const char *help, std::int64_t value, double least,
                double most)
{
    return {.name = name,
            .type = Type::Integer,
            .label = label,
            .help = help,
            .defaultValue = std::to_string(value),
            .minimum = least,
            .maximum = most};
}

Parameters subjectParameters()
{
    return {
        {.name = "subject",
         .label = "Subject",
         .help = "What to search: ocean, ocean-noncyclic, a model's file, or program: and a shell command.",
         .placeholder = "ocean|MODEL|program:COMMAND"},
        {.name = "against",
         .type = Type::Texts,
         .label = "Test against",
         .help = "Another implementation, written like the subject. A violation gives exit status 1. May be "
                 "given several times.",
         .placeholder = "SUBJECT"},
        {"replay", Type::Path, "Saved relations", "Tests the relations in this file, and does not search."},
        outputFile("save", "Save relations as", "Writes the relations to this JSON file."),
        outputFile(
            "failures", "Save failures as",
            "Writes the worst source and follow-up input of each violation to this file, as JSON lines."),
        {"data", Type::Path, "Images", "The source inputs, where the subject is a model."},
        {"force", Type::Flag, "Go on despite the labels",
         "Keeps a stated normalisation with which a model is far less accurate."},
        count("seed", "Seed", "Decides the samples and the search.", 0, 0, 4'294'967'295),
        count("checks", "Fresh samples", "How many samples, unseen by the search, a relation must hold on.",
              256, 1, 100'000),
        {.name = "tolerance",
         .type = Type::Number,
         .label = "Tolerance",
         .help = "The largest relative change of the output that counts as none. Unless given, it is 0.001 "
                 "for models and 0.000001 otherwise.",
         .minimum = 1e-12,
         .maximum = 1},
        {.name = "timeout",
         .type = Type::Number,
         .label = "Time limit",
         .help = "The seconds that a program may take to start, and over each answer.",
         .defaultValue = "10",
         .minimum = 0.01,
         .maximum = 1e6}};
}

Parameters searchParameters()
{
    const SearchSettings usual;
    const std::vector<std::string> families(familyNames.begin(), familyNames.end());
    return {
        {.name = "families",
         .type = Type::Choices,
         .label = "Families",
         .help = "The kinds of relation to look for. Those that the inputs are too many for are left out.",
         .defaultValue = join(families, ","),
         .choices = families},
        {.name = "cost",
         .type = Type::Choice,
         .label = "Cost",
         .help = "The paper's cost is lowest at the relations already known; the repaired one avoids them.",
         .defaultValue = "repaired",
         .choices = {"repaired", "published"}},
        {.name = "starts",
         .type = Type::Choice,
         .label = "Starts",
         .help = "Whether each of a family's smallest candidates is tried before the random restarts.",
         .defaultValue = "systematic",
         .choices = {"systematic", "random"}},
        count("samples", "Samples", "How many samples the cost is estimated on.", usual.samples, 1, 1024),
        count("steps", "Steps", "The random steps in each restart.", usual.steps, 0, 1e7),
        {.name = "accept",
         .type = Type::Number,
         .label = "Uphill chance",
         .help = "The chance of keeping a step that does not lower the cost.",
         .defaultValue = fmt::to_string(usual.acceptance),
         .minimum = 0,
         .maximum = 1},
        count("patience", "Patience", "How many fruitless random restarts in a row end a family.",
              usual.patience, 0, 1e6),
        count("relations", "Most relations", "Stops after this many relations.", usual.mostRelations, 1, 500),
        count("evaluations", "Most evaluations", "Stops soon after running the subject this often.",
              usual.mostEvaluations, 1, 1e15),
        {"focus", Type::Flag, "Focus on the leading attributes",
         "Random restarts change only the attributes that hold 95% of the variance in the PCA."}};
}

} // namespace

Parameters relationParameters()
{
    Parameters all;
    for (const auto &[group, parameters] :
         {std::pair("Subjects", subjectParameters()), std::pair("Search", searchParameters())}) {
        for (const Parameter &parameter : parameters)
            all.emplace_back(parameter).group = group;
    }
    all.append_range(preprocessingParameters());
    return all;
}

SearchSettings searchSettings(const Arguments &arguments, const Signature &signature)
{
    SearchSettings settings{.seed = std::uint64_t(arguments.integer("seed")),
                            .cost = arguments.text("cost") == "published" ? Cost::Kind::Published
                                                                          : Cost::Kind::Repaired,
                            .samples = int(arguments.integer("samples")),
                            .steps = int(arguments.integer("steps")),
                            .acceptance = arguments.number("accept"),
                            .usesOpenings = arguments.text("starts") == "systematic",
                            .focuses = arguments.flag("focus"),
                            .patience = int(arguments.integer("patience")),
                            .mostRelations = int(arguments.integer("relations")),
                            .mostEvaluations = arguments.integer("evaluations")};
    const std::vector chosen = arguments.choices("families");
    std::erase_if(settings.families, [&](Family family) {
        return !std::ranges::contains(chosen, familyNames[int(family)]) || Pool(family, signature).isEmpty();
    });
    if (settings.families.empty())
        throw Error(Error::Kind::Usage, {},
                    fmt::format("None of the families {} suits the inputs {}.", join(chosen, ", "),
                                signature.describe()),
                    fmt::format("Add blocks. grid needs an input with axes; dense takes up to {} values, and "
                                "permutation and diagonal up to {}.",
                                largestSampleFor(Family::Dense), largestSampleFor(Family::Diagonal)));
    return settings;
}

} // namespace latentlens::relations
