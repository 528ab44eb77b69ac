#include "core/analyses/KeptResults.h"

#include "core/base/Files.h"
#include "core/data/images/ImageFiles.h"
#include "core/store/Checksums.h"
#include "core/store/RunKey.h"

#include <fmt/format.h>

#include <cmath>

namespace latentlens {
namespace fs = std::filesystem;
namespace {

constexpr const char *resultFile = "result.json";

/// Apart from the runs that the verb itself stores.
std::string runKind(const std::string &analysis)
{
    return "result:" + analysis;
}

Json toJson(const Value &value)
{
    return std::visit([](const auto &held) { return Json(held); }, value);
}

double toNumber(const Json &json)
{
    return json.is_null() ? NAN : json.get<double>();
}

Value toValue(const Json &json)
{
    return json.is_string() ? Value(json.get<std::string>()) : Value(toNumber(json));
}

template <typename Items, typename Convert>
Json listOf(const Items &items, Convert convert)
{
    Json list = Json::array();
    for (const auto &item : items)
        list.push_back(convert(item));
    return list;
}

template <typename Convert>
auto fromList(const Json &list, Convert convert)
{
    std::vector<decltype(convert(list))> items;
    items.reserve(list.size());
    for (const Json &item : list)
        items.push_back(convert(item));
    return items;
}

Json tableToJson(const Table &table)
{
    const auto column = [](const Table::Column &c) { return Json{{"title", c.title}, {"format", c.format}}; };
    const auto row = [](const auto &cells) {
        return listOf(cells, [](const Value &cell) { return toJson(cell); });
    };
    return {{"title", table.title},
            {"columns", listOf(table.columns, column)},
            {"rows", listOf(table.rows, row)},
            {"id", table.id}};
}

Table toTable(const Json &json)
{
    Table table{json.at("title"),
                fromList(json.at("columns"),
                         [](const Json &c) { return Table::Column{c.at("title"), c.at("format")}; }),
                fromList(json.at("rows"), [](const Json &row) { return fromList(row, toValue); })};
    table.id = json.value("id", "");
    for (std::vector<Value> &row : table.rows)
        row.resize(table.columns.size());
    return table;
}

Json plotToJson(const Plot &plot)
{
    const auto series = [](const Plot::Series &s) {
        return Json{{"name", s.name},     {"x", s.x},         {"y", s.y},         {"style", s.style},
                    {"colour", s.colour}, {"lower", s.lower}, {"upper", s.upper}, {"notes", s.notes}};
    };
    return {{"kind", plot.kind},
            {"title", plot.title},
            {"x_title", plot.xTitle},
            {"y_title", plot.yTitle},
            {"categories", plot.categories},
            {"series", listOf(plot.series, series)},
            {"share", plot.isShare},
            {"logarithmic", plot.isLogarithmic},
            {"id", plot.id}};
}

Plot toPlot(const Json &json)
{
    const auto series = [](const Json &s) {
        const auto numbers = [&](const char *key) { return fromList(s.at(key), toNumber); };
        return Plot::Series{s.at("name"),   numbers("x"),     numbers("y"),     s.at("style"),
                            s.at("colour"), numbers("lower"), numbers("upper"), s.at("notes")};
    };
    return {json.at("kind"),    json.at("title"),       json.at("x_title"),
            json.at("y_title"), json.at("categories"),  fromList(json.at("series"), series),
            json.at("share"),   json.at("logarithmic"), json.value("id", "")};
}

void readNotes(const Json &json, Result &result)
{
    using enum Finding::Severity;
    for (const Json &note : json.value("notes", Json::array()))
        result.notes.push_back(
            {note.at("severity") == "warning" ? Warning : Note, note.at("code"), note.at("message")});
    // Format 1 has them as the last table.
    if (json.contains("notes") || result.tables.empty() || result.tables.back().title != "Notes")
        return;
    for (const std::vector<Value> &row : result.tables.back().rows)
        result.notes.push_back({row.front() == Value("Warning") ? Warning : Note,
                                {},
                                formatValue(row.back(), ValueFormat::Text)});
    result.tables.pop_back();
}

void writeResult(const fs::path &folder, const Result &result)
{
    int pictures = 0;
    const auto picture = [&](const cv::Mat &image) {
        std::string name = fmt::format("{:05}.png", pictures++);
        writePng(folder / name, image);
        return name;
    };
    const auto entry = [&](const ImageSet::Entry &e) {
        return Json{{"pictures", listOf(e.pictures, picture)}, {"caption", e.caption}};
    };
    const auto imageSet = [&](const ImageSet &set) {
        return Json{{"title", set.title}, {"entries", listOf(set.entries, entry)}};
    };
    const auto scalar = [](const Scalar &s) {
        return Json{{"label", s.label}, {"value", toJson(s.value)}, {"format", s.format}, {"id", s.id}};
    };
    writeFile(folder / resultFile, jsonText({{"scalars", listOf(result.scalars, scalar)},
                                             {"tables", listOf(result.tables, tableToJson)},
                                             {"json", result.json},
                                             {"plots", listOf(result.plots, plotToJson)},
                                             {"images", listOf(result.imageSets, imageSet)},
                                             {"inputs", result.inputHashes},
                                             {"rule_failed", result.ruleFailed},
                                             {"notes", latentlens::toJson(result.notes)}}));
}

} // namespace

Result KeptResult::read() const
{
    const auto picture = [&](const Json &name) {
        return readImage(run.folder / fs::path(name.get<std::string>()).filename()).pixels;
    };
    const auto entry = [&](const Json &e) {
        return ImageSet::Entry{fromList(e.at("pictures"), picture), e.at("caption")};
    };
    const auto imageSet = [&](const Json &set) {
        return ImageSet{set.at("title"), fromList(set.at("entries"), entry)};
    };
    const auto scalar = [](const Json &s) {
        return Scalar{s.at("label"), toValue(s.at("value")), s.at("format"), s.value("id", "")};
    };
    const Error damaged(Error::Kind::Storage, run.folder / resultFile, "The stored result is damaged.",
                        "Run it again: " + command);
    try {
        verifyChecksums(run.folder);
    } catch (const Error &) {
        throw Error(damaged);
    }
    try {
        const Json json = Json::parse(readFile(run.folder / resultFile));
        Result result{fromList(json.at("scalars"), scalar),
                      fromList(json.at("tables"), toTable),
                      json.at("json"),
                      fromList(json.at("plots"), toPlot),
                      fromList(json.at("images"), imageSet),
                      json.at("inputs"),
                      json.at("rule_failed")};
        readNotes(json, result);
        return result;
    } catch (const Json::exception &) {
        throw Error(damaged);
    }
}

void keepResult(Project &project, const Analysis &analysis, const Arguments &arguments, const Result &result)
{
    Arguments deciding = arguments;
    for (const char *name : {"project", "threads", "example"})
        deciding.remove(name);
    Json given = Json::object();
    for (const Parameter &parameter : analysis.parameters()) {
        // The window may offer them again from another folder.
        for (const std::string &text :
             deciding.has(parameter.name) ? deciding.texts(parameter.name) : std::vector<std::string>()) {
            std::error_code ignored;
            const bool isFile = parameter.type == Parameter::Type::Path && fs::exists(text, ignored);
            given[parameter.name].push_back(isFile ? fs::absolute(text).lexically_normal().string() : text);
        }
    }
    const Run run = describeRun(
        runKind(analysis.name()),
        {{"arguments", given}, {"inputs", result.inputHashes}, {"command", analysis.command(deciding)}});
    project.storeRun(
        run, [&](const fs::path &folder) { writeResult(folder, result); }, Project::IfStored::Replace);
}

std::vector<KeptResult> keptResults(const Project &project, const std::string &analysis)
{
    std::vector<KeptResult> results;
    for (const Run &run : project.runsOf(runKind(analysis))) {
        const Json record = Json::parse(run.record);
        KeptResult &kept = results.emplace_back(run, Arguments(), record.at("command").get<std::string>());
        for (const auto &[name, values] : record.at("arguments").items()) {
            for (const Json &value : values)
                kept.arguments.add(name, value);
        }
    }
    return results;
}

std::vector<std::string> verbsWithResults(const Project &project)
{
    const std::string prefix = runKind("");
    std::vector<std::string> verbs;
    for (const std::string &kind : project.analysesWithRuns()) {
        if (kind.starts_with(prefix))
            verbs.push_back(kind.substr(prefix.size()));
    }
    return verbs;
}

} // namespace latentlens
