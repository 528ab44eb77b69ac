#include "core/fuzzing/campaigns/FuzzArguments.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/fuzzing/campaigns/FuzzFlags.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace latentlens {
namespace {

using Type = Parameter::Type;

constexpr const char *budgetGroup = "Budget";
constexpr double mostOfBudget = 1e12;

Parameters campaignParameters()
{
    return {flags::fuzz::name, flags::fuzz::resume, flags::fuzz::criterion, flags::fuzz::seed};
}

Parameters seedParameters()
{
    return {flags::fuzz::set, flags::fuzz::className, flags::fuzz::selection};
}

Parameters transformationParameters()
{
    Parameter list = flags::fuzz::transformations;
    std::vector<std::string> defaults;
    for (const TransformationInfo &info : transformations()) {
        list.choices.emplace_back(info.name);
        list.choiceTitles.emplace_back(info.title);
        if (info.isDefault)
            defaults.emplace_back(info.name);
    }
    list.defaultValue = join(defaults, ",");
    return {list, flags::fuzz::maxSeverity, flags::fuzz::minSsim};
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
    if (arguments.has(flags::fuzz::name))
        return arguments[flags::fuzz::resume] ? campaignNamed(project, arguments[flags::fuzz::name])
                                              : findCampaign(project, arguments[flags::fuzz::name]);
    if (!arguments[flags::fuzz::resume])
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
        const bool isStated = !arguments[flags::fuzz::resume] || arguments.has(parameter.name);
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
    if (arguments.has(flags::fuzz::name) && trimmed(arguments[flags::fuzz::name]).empty())
        throw Error(Error::Kind::Usage, {}, "--name is blank.", "Give a name, or leave it out.");
    const std::optional<Campaign> earlier = campaignToResume(arguments, project);
    Campaign campaign = earlier.value_or(Campaign{.name = arguments.has(flags::fuzz::name)
                                                              ? arguments[flags::fuzz::name]
                                                              : freeName(listCampaigns(project), study),
                                                  .criterion = arguments[flags::fuzz::criterion],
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

    const bool keepsBudget = arguments[flags::fuzz::resume] &&
                             std::ranges::none_of(budgetParameters(), [&](const Parameter &limit) {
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
    FuzzSettings settings{.criterion = FuzzCriterion(std::ranges::find(flags::fuzz::criterion.choices,
                                                                       arguments[flags::fuzz::criterion]) -
                                                     flags::fuzz::criterion.choices.begin()),
                          .maxSeverity = arguments[flags::fuzz::maxSeverity],
                          .minSimilarity = arguments[flags::fuzz::minSsim],
                          .seed = std::uint64_t(arguments[flags::fuzz::seed])};
    // Each once and in the table's order, so that the way they are typed does not matter.
    const std::vector chosen = arguments[flags::fuzz::transformations];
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
