#include "plugins/relations/Report.h"

#include "plugins/relations/model/Wording.h"
#include "plugins/relations/search/Ranking.h"

#include <fmt/format.h>

namespace latentlens::relations {
namespace {

using enum ValueFormat;
using Style = Plot::Series::Style;

constexpr std::size_t longestRelation = 72;
constexpr std::size_t longestTitle = 28;
constexpr std::size_t mostCurvePoints = 4000;
constexpr Eigen::Index mostOutputsShown = 1000;

const char *statusOf(const RelationOutcome &verdict)
{
    return verdict.violations > 0 ? "violated" : verdict.tested > 0 ? "holds" : "not applicable";
}

std::string cellOf(const RelationOutcome &verdict)
{
    if (verdict.violations == 0)
        return statusOf(verdict);
    return fmt::format("VIOLATED on {} of {}", verdict.violations, verdict.tested);
}

/// Cut between words. The JSON has the whole text.
std::string shortened(const std::string &text)
{
    return text.size() <= longestRelation ? text : text.substr(0, text.rfind(' ', longestRelation)) + " …";
}

/// The last words of a long command or path, unless those would not tell it from another.
std::string titleOf(const std::string &name, std::span<const Replay> replays)
{
    const std::size_t cut = name.size() <= longestTitle
                                ? std::string::npos
                                : name.find_first_of("/ ", name.size() - longestTitle);
    if (cut == std::string::npos)
        return name;
    const auto endsAlike = [&](const Replay &other) { return other.shortName.ends_with(name.substr(cut)); };
    return std::ranges::count_if(replays, endsAlike) == 1 ? "…" + name.substr(cut) : name;
}

std::vector<double> firstOf(const Output &output)
{
    return {output.data(), output.data() + std::min(output.size(), mostOutputsShown)};
}

Json verdictToJson(const std::string &implementation, const RelationOutcome &verdict)
{
    const bool wasTested = verdict.tested > 0;
    return {{"implementation", implementation},
            {"status", statusOf(verdict)},
            {"tested", verdict.tested},
            {"violations", verdict.violations},
            {"worst_residual", wasTested ? Json(verdict.worstResidual) : Json()},
            {"worst_sample", wasTested ? Json(verdict.worstSample) : Json()},
            {"source_output", firstOf(verdict.source)},
            {"follow_up_output", firstOf(verdict.followUp)}};
}

/// Returns how many relations are violated somewhere.
int addVerdicts(Result &result, Json &json, const RelationFile &file, std::span<const Replay> replays)
{
    Table table{"Relations (seen to hold, not proved)", {{"No.", Count}, {"Relation"}}};
    for (const Replay &replay : replays)
        table.columns.push_back({titleOf(replay.shortName, replays)});
    table.columns.insert(table.columns.end(), {{"Worst residual", Number}, {"Family"}, {"Note"}});
    int violated = 0;
    for (std::size_t index = 0; index < file.relations.size(); ++index) {
        const Discovery &found = file.relations[index];
        std::vector<Value> row{double(index + 1), shortened(describe(found.relation, file.signature))};
        double worst = NAN;
        bool isViolated = false;
        for (const Replay &replay : replays) {
            const RelationOutcome &verdict = replay.verdicts[index];
            row.emplace_back(cellOf(verdict));
            worst = verdict.tested > 0 ? std::fmax(worst, verdict.worstResidual) : worst;
            isViolated |= verdict.violations > 0;
            json["relations"][index]["verdicts"].push_back(verdictToJson(replay.implementation, verdict));
        }
        row.insert(row.end(),
                   {worst == infinity ? Value("no output") : Value(worst), found.family, found.note});
        table.rows.push_back(std::move(row));
        violated += isViolated ? 1 : 0;
    }
    if (!table.rows.empty())
        result.tables.push_back(std::move(table));
    return violated;
}

Plot costPlot(const SearchSummary &search, const Signature &signature)
{
    const Outcome &outcome = search.outcome;
    Plot::Series costs{.name = "Best of the restart"};
    const std::size_t stride = outcome.costs.size() / mostCurvePoints + 1;
    for (std::size_t point = 0; point < outcome.costs.size(); point += stride) {
        costs.x.push_back(double(outcome.costs[point].step));
        costs.y.push_back(outcome.costs[point].cost);
    }
    Plot::Series finds{.name = "Relation found", .style = Style::Points};
    for (std::size_t index = 0; index < outcome.finds.size(); ++index) {
        finds.x.push_back(double(outcome.finds[index].step));
        finds.y.push_back(outcome.finds[index].cost);
        finds.notes.push_back(describe(outcome.relations[index].relation, signature));
    }
    return {.title = "Cost",
            .xTitle = "Step",
            .yTitle = search.cost == Cost::Kind::Repaired ? "Repaired cost" : "Log of the published cost",
            .series = {costs, finds}};
}

void addSearch(Result &result, Json &json, const SearchSummary &search, const Signature &signature)
{
    const Outcome &outcome = search.outcome;
    result.scalars.push_back({"Restarts", double(outcome.restarts), Count});
    result.scalars.push_back({"Evaluations", double(search.evaluations), Count});
    if (outcome.stopReason != "exhausted")
        result.scalars.push_back({"Stopped", "at the limit of --" + outcome.stopReason});
    json["search"] = {
        {"restarts", outcome.restarts}, {"evaluations", search.evaluations}, {"stopped", outcome.stopReason}};
    if (outcome.relations.empty() && outcome.nearestMissResidual < infinity) {
        const std::string text = describe(outcome.nearestMiss, signature);
        result.scalars.push_back({"Nearest miss", text});
        result.scalars.push_back({"Its residual", outcome.nearestMissResidual, Number});
        json["search"]["nearest_miss"] = {{"text", text}, {"residual", outcome.nearestMissResidual}};
    }
    result.plots.push_back(costPlot(search, signature));
}

void addRanking(Result &result, Json &json, const RelationFile &file)
{
    const Ranking ranking(file.relations, file.signature);
    json["attributes"] = Json::array();
    if (ranking.attributes.empty())
        return;
    Table table{"Attributes by PCA", {{"Attribute"}, {"Share of the variance", Share}}};
    for (const auto &[name, share] : ranking.attributes) {
        table.rows.push_back({name, share});
        json["attributes"].push_back({{"attribute", name}, {"share", share}});
    }
    result.tables.push_back(std::move(table));
    Plot::Series points{.style = Style::Points};
    for (int index = 0; index < ranking.coordinates.rows(); ++index) {
        points.x.push_back(ranking.coordinates(index, 0));
        points.y.push_back(ranking.coordinates(index, 1));
        points.notes.push_back(describe(file.relations[index].relation, file.signature));
    }
    const auto title = [&](std::size_t component) {
        const std::vector<double> &shares = ranking.componentShares;
        return fmt::format("Component {} ({:.0f}%)", component + 1,
                           component < shares.size() ? 100 * shares[component] : 0.0);
    };
    result.plots.push_back(
        {.title = "Relations by PCA", .xTitle = title(0), .yTitle = title(1), .series = {points}});
}

} // namespace

Result report(const RelationFile &file, std::span<const Replay> replays,
              const std::optional<SearchSummary> &search, double seconds)
{
    Result result;
    Json json = toJson(file);
    const int violated = addVerdicts(result, json, file, replays);
    json["violated"] = violated;
    result.ruleFailed = violated > 0;
    result.scalars = {{"Relations", double(file.relations.size()), Count},
                      {"Violated", double(violated), Count},
                      {"Tolerance", file.signature.tolerance, Number}};
    if (search)
        addSearch(result, json, *search, file.signature);
    addRanking(result, json, file);
    json["seconds"] = {{"total", seconds}};
    result.json = jsonText(json);
    return result;
}

} // namespace latentlens::relations
