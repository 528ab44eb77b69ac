#include "core/base/Text.h"
#include "plugins/history/reports/Formats.h"

#include <fmt/format.h>
#include <pugixml.hpp>

#include <algorithm>
#include <map>

namespace latentlens::history {
namespace {

struct Entry
{
    std::string file;
    std::string method;
    int instruction = 0;
    Mutation mutant;
};

/// Packages and the numbers of lambdas and anonymous classes change when code moves. A package's name starts
/// after one of the separators.
std::string withoutPlace(std::string_view text, std::string_view separators)
{
    std::string kept;
    for (const char letter : text) {
        if (letter == '/')
            kept.erase(kept.find_last_of(separators) + 1);
        else if (letter < '0' || letter > '9' || !kept.ends_with('$'))
            kept += letter;
    }
    return kept;
}

std::string identityOf(std::string_view description)
{
    if (const auto method = description.rfind(" for ");
        method != std::string::npos && description.substr(method).contains("::"))
        description = description.substr(0, method);
    return withoutPlace(description, " ");
}

/// A | separates the tests, but JUnit 5 names may hold one within their brackets.
std::vector<std::string> testNames(std::string_view list)
{
    std::vector<std::string> names;
    for (const std::string &part : split(list, '|')) {
        if (!names.empty() && part.contains(']') &&
            std::ranges::count(names.back(), '[') > std::ranges::count(names.back(), ']'))
            names.back() += '|' + part;
        else if (!part.empty())
            names.push_back(part);
    }
    return names;
}

class Parser
{
public:
    Parser(const std::filesystem::path &file, const std::string &text)
        : m_file(file)
        , m_text(text)
    {
    }

    Version parse()
    {
        std::vector<Entry> entries;
        Version version{.format = Version::Format::Pit, .tool = "PIT"};
        for (const pugi::xml_node node : root().children("mutation")) {
            version.hasFullMatrix |= !node.child("killingTests").empty();
            if (Entry entry = read(node); entry.mutant.line > 0)
                entries.push_back(std::move(entry));
            else
                ++version.leftOut;
        }
        std::ranges::stable_sort(entries, [](const Entry &a, const Entry &b) {
            if (a.file != b.file || a.mutant.line != b.mutant.line)
                return std::tie(a.file, a.mutant.line) < std::tie(b.file, b.mutant.line);
            return a.method == b.method ? a.instruction < b.instruction : naturalLess(a.method, b.method);
        });
        for (Entry &entry : entries) {
            if (version.files.empty() || version.files.back().name != entry.file)
                version.files.push_back({.name = entry.file, .begin = int(version.mutants.size())});
            entry.mutant.file = int(version.files.size()) - 1;
            version.mutants.push_back(std::move(entry.mutant));
            version.files.back().end = int(version.mutants.size());
        }
        return version;
    }

private:
    Error faultAt(std::ptrdiff_t offset, const std::string &cause) const
    {
        const auto end = m_text.begin() + std::clamp<std::ptrdiff_t>(offset, 0, std::ssize(m_text));
        return badReport(m_file,
                         fmt::format("Line {}: {}.", std::count(m_text.begin(), end, '\n') + 1, cause));
    }

    /// pugixml neither fetches nor expands declared entities, so a file that has some would be misread.
    pugi::xml_node root()
    {
        const pugi::xml_parse_result parsed = m_document.load_buffer(
            m_text.data(), m_text.size(), pugi::parse_default | pugi::parse_doctype | pugi::parse_trim_pcdata,
            pugi::encoding_utf8);
        if (!parsed)
            throw faultAt(parsed.offset,
                          fmt::format("the XML is cut off or damaged ({})", parsed.description()));
        const pugi::xml_node top = m_document.document_element();
        for (const pugi::xml_node node : m_document.children()) {
            if (node.type() == pugi::node_doctype && std::string_view(node.value()).contains("<!ENTITY"))
                throw faultAt(node.offset_debug(), "it declares XML entities, which PIT never does");
            if (node.type() == pugi::node_element && node != top)
                throw faultAt(node.offset_debug(), "a second report begins");
        }
        if (std::string_view(top.name()) != "mutations")
            throw faultAt(top.offset_debug(), fmt::format("the XML holds <{}>, not <mutations>", top.name()));
        return top;
    }

    std::string field(pugi::xml_node node, const char *name) const
    {
        std::string value = node.child_value(name);
        if (value.empty())
            throw faultAt(node.offset_debug(), fmt::format("the mutation has no <{}>", name));
        return value;
    }

    Outcome outcomeOf(pugi::xml_node node) const
    {
        using enum Outcome;
        // A mutant that runs out of memory was detected, and like a timeout has no whole list of killers.
        static const std::map<std::string, Outcome> outcomes{
            {"KILLED", Killed},      {"TIMED_OUT", TimedOut},   {"MEMORY_ERROR", TimedOut},
            {"SURVIVED", Survived},  {"NO_COVERAGE", Survived}, {"NON_VIABLE", Unusable},
            {"RUN_ERROR", Unusable}, {"STARTED", Unusable},     {"NOT_STARTED", Unusable},
            {"EQUIVALENT", Unusable}};
        const std::string status = node.attribute("status").value();
        if (!outcomes.contains(status))
            throw faultAt(node.offset_debug(), fmt::format("the status \"{}\" is not one of PIT's", status));
        return outcomes.at(status);
    }

    Entry read(pugi::xml_node node)
    {
        const auto line = parseInteger(field(node, "lineNumber"));
        if (!line || *line < 0 || *line > std::numeric_limits<int>::max())
            throw faultAt(node.offset_debug(), "<lineNumber> is not a line's number");
        std::string package = field(node, "mutatedClass");
        package.erase(package.find_last_of('.') + 1);
        std::ranges::replace(package, '.', '/');
        const std::string mutator = field(node, "mutator");
        const pugi::xml_node indexes = node.child("indexes");

        Entry entry{package + field(node, "sourceFile"), node.child_value("mutatedMethod"),
                    (indexes ? indexes : node).child("index").text().as_int()};
        Mutation &mutant = entry.mutant;
        mutant.line = mutant.lastLine = int(*line);
        mutant.operatorName = mutator.substr(mutator.find_last_of('.') + 1);
        mutant.change = node.child_value("description");
        mutant.identity = identityOf(mutant.change);
        mutant.method = withoutPlace(entry.method, "");
        mutant.descriptor = withoutPlace(node.child_value("methodDescription"), "();");
        mutant.outcome = outcomeOf(node);
        for (const std::string &test : testNames(node.child_value("killingTests")))
            m_tests.addKiller(mutant, test);
        if (const std::string first = node.child_value("killingTest"); !first.empty())
            m_tests.addKiller(mutant, first);
        return entry;
    }

    const std::filesystem::path &m_file;
    const std::string &m_text;
    pugi::xml_document m_document;
    TestNumbers m_tests;
};

} // namespace

Version parsePit(const std::filesystem::path &file, const std::string &text)
{
    return Parser(file, text).parse();
}

} // namespace latentlens::history
