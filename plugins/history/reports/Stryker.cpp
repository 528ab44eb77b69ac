#include "plugins/history/reports/Formats.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

namespace latentlens::history {
namespace {

using nlohmann::json;

/// Stops at a fault whose place the caller knows.
struct Unfit : std::runtime_error
{
    using std::runtime_error::runtime_error;
};

/// nlohmann's messages start with the exception's id in brackets.
std::string causeOf(const std::exception &error)
{
    const std::string_view message = error.what();
    return std::string(message.substr(message.starts_with('[') ? message.find("] ") + 2 : 0, 200));
}

std::string optionalText(const json &object, const char *key)
{
    const auto found = object.find(key);
    return found == object.end() || found->is_null() ? "" : found->get<std::string>();
}

int positionOf(const json &mutant, const char *end, const char *axis)
{
    const json &number = mutant.at("location").at(end).at(axis);
    if (!number.is_number_unsigned() || number > std::numeric_limits<int>::max())
        throw Unfit(fmt::format("its {} {} is not a position", end, axis));
    return number;
}

Outcome outcomeOf(const std::string &status)
{
    using enum Outcome;
    static const std::map<std::string, Outcome> outcomes{
        {"Killed", Killed},       {"Timeout", TimedOut},      {"Survived", Survived},
        {"NoCoverage", Survived}, {"CompileError", Unusable}, {"RuntimeError", Unusable},
        {"Ignored", Unusable},    {"Pending", Unusable}};
    if (!outcomes.contains(status))
        throw Unfit(fmt::format("its status \"{}\" is not one of the schema's", status));
    return outcomes.at(status);
}

Mutation readMutant(const json &entry, TestNumbers &tests)
{
    Mutation mutant{.line = positionOf(entry, "start", "line"),
                    .lastLine = positionOf(entry, "end", "line"),
                    .column = positionOf(entry, "start", "column"),
                    .operatorName = entry.at("mutatorName"),
                    .change =
                        optionalText(entry, entry.contains("replacement") ? "replacement" : "description"),
                    .outcome = outcomeOf(entry.at("status"))};
    if (mutant.line == 0 || mutant.lastLine < mutant.line)
        throw Unfit(fmt::format("it runs from line {} to line {}", mutant.line, mutant.lastLine));
    mutant.identity = mutant.change;
    if (const auto killers = entry.find("killedBy"); killers != entry.end()) {
        for (const json &test : *killers)
            tests.addKiller(mutant, test.is_number() ? test.dump() : test.get<std::string>());
    }
    return mutant;
}

void readFileEntry(const std::string &name, const json &entry, TestNumbers &tests, Version &version,
                   std::string &place)
{
    place = name;
    SourceFile file{
        .name = name, .text = optionalText(entry, "source"), .begin = int(version.mutants.size())};
    std::ranges::replace(file.name, '\\', '/');
    if (!entry.at("mutants").is_array())
        throw Unfit("\"mutants\" is not a list");
    std::vector<std::pair<Mutation, int>> read;
    for (const json &mutant : entry.at("mutants")) {
        place = fmt::format("{}, mutant {}", name, read.size() + 1);
        read.emplace_back(readMutant(mutant, tests), positionOf(mutant, "end", "column"));
    }
    std::ranges::stable_sort(read, {}, [](const auto &item) {
        return std::tuple(item.first.line, item.first.column, item.first.lastLine, item.second);
    });
    for (auto &[mutant, endColumn] : read) {
        mutant.file = int(version.files.size());
        version.mutants.push_back(std::move(mutant));
    }
    file.end = int(version.mutants.size());
    version.files.push_back(std::move(file));
}

/// Stryker stops at the first killing test unless told otherwise. Other tools do not say what they did.
bool namesAllKillers(const json &report, const Version &version)
{
    if (const json::json_pointer setting("/config/disableBail"); report.contains(setting))
        return report.at(setting) == true;
    return std::ranges::any_of(version.mutants, [](const Mutation &m) { return m.killers.size() > 1; });
}

} // namespace

Version parseStryker(const std::filesystem::path &file, const std::string &text)
{
    std::string place = "The JSON is cut off or damaged";
    try {
        const json report = json::parse(text);
        if (!report.contains("files") || !report["files"].is_object())
            throw badReport(file, "The JSON has no object \"files\", so it is not a mutation report.");
        Version version;
        TestNumbers tests;
        for (const auto &[name, entry] : report["files"].items())
            readFileEntry(name, entry, tests, version, place);
        place = "In \"framework\"";
        if (const auto tool = report.find("framework"); tool != report.end()) {
            const std::string number = optionalText(*tool, "version");
            version.tool = optionalText(*tool, "name") + (number.empty() ? "" : " ") + number;
        }
        version.hasFullMatrix = namesAllKillers(report, version);
        return version;
    } catch (const json::exception &error) {
        throw badReport(file, fmt::format("{}: {}.", place, causeOf(error)));
    } catch (const Unfit &error) {
        throw badReport(file, fmt::format("{}: {}.", place, error.what()));
    }
}

} // namespace latentlens::history
