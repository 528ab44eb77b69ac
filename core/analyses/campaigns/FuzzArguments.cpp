#include "core/analyses/campaigns/FuzzArguments.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace latentlens {
namespace {

using Type = Parameter::Type;

constexpr const char *budgetGroup = "Budget";
constexpr double mostOfBudget = 1e12;
/// In the order of FuzzCriterion.
const std::vector<std::string> criterionNames{"nc", "kmnc", "nbc", "snac", "tknc", "lscd", "random"};

Parameters campaignParameters()
{
    return {{.name = "name",
             .label = "Name",
             .help = "Names the campaign and its data set. By default fuzz-1, fuzz-2 and so on.",
             .placeholder = "NAME"},
            {"resume", Type::Flag, "Resume",
             "Goes on with the named campaign, or else the last unfinished one, under its own settings."},
            {.name = "criterion",
             .type = Type::Choice,
             .label = "Criterion",
             .help = "What decides which candidates are fuzzed further.",
             .defaultValue = "lscd",
             .choices = criterionNames,
             .choiceTitles = {"Neuron coverage (NC)", "Sections of the neurons' ranges (KMNC)",
                              "Neuron boundaries (NBC)", "Strong activations (SNAC)", "Top neurons (TKNC)",
                              "Dispersion (LSCD)", "Random baseline"}},
            {.name = "seed",
             .type = Type::Integer,
             .label = "Random seed",
             .help = "The same seed gives the same cases.",
             .defaultValue = "0",
             .minimum = 0}};
}

Parameters seedParameters()
{
    return {{.name = "set",
             .label = "Set",
             .help = "Its correctly classified images are the seeds. By default the test set.",
             .placeholder = "NAME"},
            {.name = "class",
             .type = Type::Texts,
             .label = "Classes",
             .help = "Takes seeds of this class alone. May be given several times.",
             .placeholder = "NAME"},
            {.name = "selection",
             .label = "Selection",
             .help = "Takes the seeds from this saved selection or tag, in whichever sets it lies.",
             .placeholder = "NAME"}};
}

Parameters transformationParameters()
{
    Parameter list{
        .name = "transformations",
        .type = Type::Choices,
        .label = "Transformations",
        .help = "The changes to try. Shift, scale, shear and rotate can change an image's true class."};
    std::vector<std::string> defaults;
    for (const TransformationInfo &info : transformations()) {
        list.choices.emplace_back(info.name);
        list.choiceTitles.emplace_back(info.title);
        if (info.isDefault)
            defaults.emplace_back(info.name);
    }
    list.defaultValue = join(defaults, ",");
    return {list,
            {.name = "max-severity",
             .type = Type::Integer,
             .label = "Highest severity",
             .help = "Each step's severity is drawn from 1 to this.",
             .defaultValue = std::to_string(highestSeverity),
             .minimum = 1,
             .maximum = highestSeverity},
            {.name = "min-ssim",
             .type = Type::Number,
             .label = "Least similarity",
             .help = "Drops the candidates whose SSIM to their original is lower. 0 keeps all.",
             .defaultValue = "0",
             .minimum = 0,
             .maximum = 1}};
}

Parameters budgetParameters()
{
    const auto limit = [](const char *name, Type type, const char *label, const char *help) {
        return Parameter{.name = name,
                         .type = type,
                         .label = label,
                         .help = help,
                         .minimum = type == Type::Integer ? 1 : 0.01,
                         .maximum = mostOfBudget};
    };
    return {
        limit("iterations", Type::Integer, "Iterations",
              "Each makes 20 candidates. The first limit that is reached ends the campaign; with none given, "
              "it runs 15,000 iterations."),
        limit("seconds", Type::Number, "Seconds", "Ends after this much fuzzing, without pauses."),
        limit("cases", Type::Integer, "Cases", "Ends at this many distinct failures."),
        limit("plateau", Type::Integer, "Plateau", "Ends after this many iterations without new coverage.")};
}

bool isStored(const Parameter &parameter)
{
    return parameter.name != "name" && parameter.name != "resume";
}

std::string valueOf(const Arguments &arguments, const Parameter &parameter)
{
    return parameter.repeats() ? join(arguments.texts(parameter.name), ", ") : arguments.text(parameter.name);
}

std::string freeName(const std::vector<Campaign> &campaigns, const Study &study)
{
    for (int number = 1;; ++number) {
        if (std::string name = fmt::format("fuzz-{}", number);
            !std::ranges::contains(campaigns, name, &Campaign::name) &&
            !std::ranges::contains(study.sets, name, &StudySet::name))
            return name;
    }
}

std::optional<Campaign> campaignToResume(const Arguments &arguments, const Project &project)
{
    if (arguments.has("name"))
        return arguments.flag("resume") ? campaignNamed(project, arguments.text("name"))
                                        : findCampaign(project, arguments.text("name"));
    if (!arguments.flag("resume"))
        return std::nullopt;
    for (const Campaign &campaign : listCampaigns(project) | std::views::reverse) {
        if (!campaign.isFinished)
            return campaign;
    }
    throw Error(Error::Kind::Usage, project.folder(), "The project has no unfinished campaign.",
                "To lengthen a finished one, give its --name and a larger budget.");
}

void refuseOtherSettings(const Arguments &arguments, const Campaign &campaign)
{
    const Arguments stored = argumentsOf(campaign);
    for (const Parameter &parameter : fuzzParameters()) {
        const bool isStated = !arguments.flag("resume") || arguments.has(parameter.name);
        if (isStored(parameter) && parameter.group != budgetGroup && isStated &&
            valueOf(arguments, parameter) != valueOf(stored, parameter))
            throw Error(Error::Kind::Usage, {},
                        fmt::format("The campaign \"{}\" exists, and its --{} is \"{}\", not \"{}\".",
                                    campaign.name, parameter.name, valueOf(stored, parameter),
                                    valueOf(arguments, parameter)),
                        "Choose another --name, or give --resume alone to go on under its own settings.");
    }
}

} // namespace

Parameters fuzzParameters()
{
    Parameters all;
    const auto add = [&](const char *group, Parameters parameters) {
        for (Parameter &parameter : parameters) {
            parameter.group = group;
            all.push_back(std::move(parameter));
        }
    };
    add("Campaign", campaignParameters());
    add("Seeds", seedParameters());
    add("Transformations", transformationParameters());
    add(budgetGroup, budgetParameters());
    return all;
}

Campaign campaignFor(const Arguments &arguments, const Project &project, const Study &study)
{
    if (arguments.has("name") && trimmed(arguments.text("name")).empty())
        throw Error(Error::Kind::Usage, {}, "--name is blank.", "Give a name, or leave it out.");
    const std::optional<Campaign> earlier = campaignToResume(arguments, project);
    Campaign campaign = earlier.value_or(Campaign{
        .name = arguments.has("name") ? arguments.text("name") : freeName(listCampaigns(project), study),
        .criterion = arguments.text("criterion"),
        .classNames = study.classNames,
        .space = study.sets.front().tableKey,
        .modelHash = study.modelHash});
    if (const auto set = std::ranges::find(study.sets, campaign.name, &StudySet::name);
        set != study.sets.end() && (!earlier || set->format != campaignFormat))
        throw Error(Error::Kind::Usage, project.folder(),
                    fmt::format("The project has a data set named \"{}\".", campaign.name),
                    "Choose another --name.");
    if (earlier)
        refuseOtherSettings(arguments, campaign);
    if (campaign.space != study.sets.front().tableKey)
        throw Error(Error::Kind::Usage, project.folder(),
                    fmt::format("The project's model, layer or training set has changed since \"{}\" began.",
                                campaign.name),
                    "Start a campaign under another --name, or run its cases on this model with replay.");

    const bool keepsBudget =
        arguments.flag("resume") && std::ranges::none_of(budgetParameters(), [&](const Parameter &limit) {
            return arguments.has(limit.name);
        });
    const Arguments stored = argumentsOf(campaign);
    campaign.arguments.clear();
    for (const Parameter &parameter : fuzzParameters() | std::views::filter(isStored)) {
        const bool keeps = parameter.group == budgetGroup ? keepsBudget : earlier.has_value();
        for (const std::string &value : (keeps ? stored : arguments).texts(parameter.name))
            campaign.arguments.emplace_back(parameter.name, value);
    }
    return campaign;
}

Arguments argumentsOf(const Campaign &campaign)
{
    Arguments arguments;
    for (const auto &[name, value] : campaign.arguments)
        arguments.add(name, value);
    return arguments.checked(fuzzParameters());
}

FuzzSettings fuzzSettings(const Arguments &arguments)
{
    FuzzSettings settings{.criterion =
                              FuzzCriterion(std::ranges::find(criterionNames, arguments.text("criterion")) -
                                            criterionNames.begin()),
                          .maxSeverity = int(arguments.integer("max-severity")),
                          .minSimilarity = arguments.number("min-ssim"),
                          .seed = std::uint64_t(arguments.integer("seed"))};
    // Each once and in the table's order, so that the way they are typed does not matter.
    const std::vector chosen = arguments.choices("transformations");
    for (const TransformationInfo &info : transformations()) {
        if (std::ranges::contains(chosen, std::string(info.name)))
            settings.transformations.push_back(info.transformation);
    }
    return settings;
}

Budget fuzzBudget(const Arguments &arguments)
{
    const auto limit = [&](const char *name) { return arguments.has(name) ? arguments.number(name) : 0; };
    Budget budget{std::int64_t(limit("iterations")), limit("seconds"), std::int64_t(limit("cases")),
                  std::int64_t(limit("plateau"))};
    if (budget.iterations == 0 && budget.seconds == 0 && budget.cases == 0 && budget.plateau == 0)
        budget.iterations = papersIterations;
    return budget;
}

} // namespace latentlens
