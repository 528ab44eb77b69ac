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
    return {flags::fuzz::name,   flags::fuzz::resume,    flags::fuzz::more,
            flags::fuzz::dryRun, flags::fuzz::criterion, flags::fuzz::seed};
}

Parameters seedParameters()
{
    return {flags::fuzz::set, flags::fuzz::className, flags::fuzz::selection, flags::fuzz::problem};
}

Parameters transformationParameters()
{
    Parameter list = flags::fuzz::transformations;
    for (const TransformationInfo &info : transformations()) {
        list.choices.emplace_back(info.name);
        list.choiceTitles.emplace_back(info.title);
    }
    return {flags::fuzz::scene, list, flags::fuzz::maxSeverity, flags::fuzz::minFidelity,
            flags::fuzz::minSsim};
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
        limit("seconds", Type::Number, "Seconds",
              "Ends after this much fuzzing. The first limit that is reached ends the campaign; with none "
              "given, "
              "those are 120 seconds and 15,000 iterations."),
        limit("calls", Type::Integer, "Model calls", "Ends once the model has seen this many images."),
        limit("iterations", Type::Integer, "Iterations",
              "Each tries every transformation on one image, or under paper makes 20 candidates."),
        limit("cases", Type::Integer, "Cases", "Ends at this many distinct failures."),
        limit("plateau", Type::Integer, "Plateau", "Ends after this many iterations without new coverage.")};
}

bool isStored(const Parameter &parameter)
{
    return parameter.name != "name" && parameter.type != Type::Flag;
}

bool hasBudget(const Arguments &arguments)
{
    return std::ranges::any_of(budgetParameters(),
                               [&](const Parameter &limit) { return arguments.has(limit); });
}

bool goesOn(const Arguments &arguments)
{
    return arguments[flags::fuzz::resume] || arguments[flags::fuzz::more];
}

/// A campaign stores what its scene stood for, so that it never depends on later defaults.
Arguments withScene(Arguments arguments, const std::string &unlessGiven)
{
    const std::string scene = arguments.has(flags::fuzz::scene) ? arguments[flags::fuzz::scene] : unlessGiven;
    arguments.set("scene", scene);
    if (!arguments.has(flags::fuzz::transformations))
        arguments.set("transformations", join(transformationsOfScene(scene), ","));
    if (!arguments.has(flags::fuzz::minFidelity))
        arguments.set("min-fidelity", fmt::format("{}", fidelityOfScene(scene)));
    return arguments;
}

/// From where the campaign stands.
Arguments usualBudget(const Campaign &campaign)
{
    const Tally now = campaign.curve.empty() ? Tally() : campaign.curve.back();
    return Arguments{{"seconds", fmt::format("{:.0f}", now.seconds + usualSeconds)},
                     {"iterations", std::to_string(now.iterations + papersIterations)}};
}

void storeArguments(Campaign &campaign, const Arguments &settings, const Arguments &budget)
{
    campaign.arguments.clear();
    for (const Parameter &parameter : fuzzParameters() | std::views::filter(isStored)) {
        for (const std::string &value :
             (parameter.group == budgetGroup ? budget : settings).texts(parameter.name))
            campaign.arguments.emplace_back(parameter.name, value);
    }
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
        return goesOn(arguments) ? campaignNamed(project, arguments[flags::fuzz::name])
                                 : findCampaign(project, arguments[flags::fuzz::name]);
    if (!goesOn(arguments))
        return std::nullopt;
    for (const Campaign &campaign : listCampaigns(project) | std::views::reverse) {
        if (!campaign.isFinished || arguments[flags::fuzz::more])
            return campaign;
    }
    throw Error(Error::Kind::Usage, project.folder(), "The project has no unfinished campaign.",
                "To lengthen a finished one, give --more, or its --name and a larger budget.");
}

void refuseOtherSettings(const Arguments &given, const Arguments &arguments, const Campaign &campaign)
{
    const Arguments stored = argumentsOf(campaign);
    for (const Parameter &parameter : fuzzParameters()) {
        const bool isStated = !goesOn(given) || given.has(parameter.name);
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
    if (arguments[flags::fuzz::more] && hasBudget(arguments))
        throw Error(Error::Kind::Usage, {}, "--more has a budget of its own.",
                    "Give --resume with the whole budget that you want.");
    if (arguments.has(flags::fuzz::name) && trimmed(arguments[flags::fuzz::name]).empty())
        throw Error(Error::Kind::Usage, {}, "--name is blank.", "Give a name, or leave it out.");
    const std::optional<Campaign> earlier = campaignToResume(arguments, project);
    Campaign campaign = earlier ? *earlier : newCampaign(arguments, study);
    if (!earlier)
        campaign.name = arguments.has(flags::fuzz::name) ? arguments[flags::fuzz::name]
                                                         : freeName(listCampaigns(project), study);
    if (const auto set = std::ranges::find(study.sets, campaign.name, &StudySet::name);
        set != study.sets.end() && (!earlier || set->format != campaignFormat))
        throw Error(Error::Kind::Usage, project.folder(),
                    fmt::format("The project has a data set named \"{}\".", campaign.name),
                    "Choose another --name.");
    if (!earlier)
        return campaign;
    const Arguments stored = argumentsOf(campaign);
    refuseOtherSettings(arguments, withScene(arguments, stored[flags::fuzz::scene]), campaign);
    if (campaign.space != study.sets.front().tableKey)
        throw Error(Error::Kind::Usage, project.folder(),
                    fmt::format("The project's model, layer or training set has changed since \"{}\" began.",
                                campaign.name),
                    "Start a campaign under another --name, or run its cases on this model with replay.");

    if (arguments[flags::fuzz::more] && !campaign.isFinished)
        throw Error(Error::Kind::Usage, project.folder(),
                    fmt::format("The campaign \"{}\" has not used up its budget.", campaign.name),
                    "Go on with --resume in place of --more.");
    storeArguments(campaign, stored,
                   hasBudget(arguments)                                     ? arguments
                   : arguments[flags::fuzz::more]                           ? usualBudget(campaign)
                   : arguments[flags::fuzz::resume] || !campaign.isFinished ? stored
                                                                            : usualBudget({}));
    return campaign;
}

Campaign newCampaign(const Arguments &arguments, const Study &study)
{
    Campaign campaign{.criterion = arguments[flags::fuzz::criterion],
                      .classNames = study.classNames,
                      .space = study.sets.front().tableKey,
                      .modelHash = study.modelHash};
    storeArguments(campaign, withScene(arguments, usualScene(study.preprocessing)),
                   hasBudget(arguments) ? arguments : usualBudget({}));
    return campaign;
}

Arguments argumentsOf(const Campaign &campaign)
{
    Arguments arguments;
    for (const auto &[name, value] : campaign.arguments)
        arguments.add(name, value);
    // Format 1 knew the paper's campaigns alone.
    if (!arguments.has(flags::fuzz::scene))
        arguments = withScene(arguments, "paper");
    if (!hasBudget(arguments))
        arguments.set("iterations", std::to_string(papersIterations));
    return arguments.checked(fuzzParameters());
}

FuzzSettings fuzzSettings(const Arguments &arguments)
{
    FuzzSettings settings{.criterion = FuzzCriterion(std::ranges::find(flags::fuzz::criterion.choices,
                                                                       arguments[flags::fuzz::criterion]) -
                                                     flags::fuzz::criterion.choices.begin()),
                          .maxSeverity = arguments[flags::fuzz::maxSeverity],
                          .minSimilarity = arguments[flags::fuzz::minSsim],
                          .seed = std::uint64_t(arguments[flags::fuzz::seed]),
                          .minFidelity = arguments[flags::fuzz::minFidelity],
                          .savesCalls = arguments[flags::fuzz::scene] != "paper"};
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
    return {std::int64_t(limit("iterations")), limit("seconds"), std::int64_t(limit("cases")),
            std::int64_t(limit("plateau")), std::int64_t(limit("calls"))};
}

} // namespace latentlens
