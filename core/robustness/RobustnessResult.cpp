#include "core/robustness/RobustnessResult.h"

#include "core/base/Json.h"
#include "core/base/Text.h"
#include "core/metrics/PairedShares.h"
#include "core/metrics/Proportion.h"
#include "core/metrics/algebra/ClassRows.h"

#include <fmt/format.h>

#include <set>

namespace latentlens {
namespace {

using enum ValueFormat;

constexpr double notableLoss = 0.05;
constexpr std::size_t mostMapClasses = 10;
constexpr std::size_t mostMapColumns = 12;

struct ConditionRow
{
    Condition condition;
    std::vector<ConditionTally> tallies;

    const ConditionTally &whole() const { return tallies.front(); }
    ShareInterval interval() const { return wilsonInterval(whole().right, whole().count); }
    PairedChange change() const
    {
        return pairedChange(whole().count, whole().fixed, std::ssize(whole().broken));
    }
};

/// Those that lose the most samples over all conditions come first.
std::vector<int> sufferingClasses(std::span<const ConditionRow> rows,
                                  const std::vector<ConditionTally> &clean)
{
    std::vector<std::int64_t> lost(clean.size() - 1);
    for (const ConditionRow &row : rows) {
        for (std::size_t label = 0; label < lost.size(); ++label)
            lost[label] += std::ssize(row.tallies[label + 1].broken) - row.tallies[label + 1].fixed;
    }
    std::vector classes = firstRows(std::ssize(lost));
    std::erase_if(classes, [&](int label) { return clean[label + 1].count == 0; });
    std::ranges::stable_sort(classes, std::greater(), [&](int label) { return lost[label]; });
    classes.resize(std::min(classes.size(), mostMapClasses));
    return classes;
}

/// For each condition and direction, the mildest strength that loses five points.
std::vector<Condition> firstFalls(std::span<const ConditionRow> rows)
{
    std::map<std::pair<std::string, bool>, Condition> mildest;
    for (const ConditionRow &row : rows) {
        const double neutral = row.condition.info().neutral;
        if (!(row.whole().loss() >= notableLoss))
            continue;
        Condition &known =
            mildest.try_emplace({row.condition.name, row.condition.value > neutral}, row.condition)
                .first->second;
        if (std::abs(row.condition.value - neutral) < std::abs(known.value - neutral))
            known = row.condition;
    }
    std::vector<Condition> falls;
    for (const ConditionRow &row : rows) {
        if (std::ranges::contains(mildest, row.condition, [](const auto &entry) { return entry.second; }))
            falls.push_back(row.condition);
    }
    return falls;
}

/// Past what the map can label, each condition keeps its worst strength, and the worst conditions stay.
std::vector<ConditionRow> mapColumns(const std::vector<ConditionRow> &rows,
                                     std::span<const ConditionRow> worstFirst)
{
    if (rows.size() <= mostMapColumns)
        return rows;
    std::vector<ConditionRow> columns;
    for (const ConditionRow &row : worstFirst) {
        const auto nameOf = [](const ConditionRow &column) { return column.condition.name; };
        if (columns.size() < mostMapColumns && !std::ranges::contains(columns, row.condition.name, nameOf))
            columns.push_back(row);
    }
    return columns;
}

Plot lossMap(const LoadedStudy &study, std::span<const ConditionRow> rows, std::span<const int> classes)
{
    Plot plot{
        .kind = Plot::Kind::HeatMap, .title = "Points of accuracy lost", .xTitle = "Condition", .id = "map"};
    for (const ConditionRow &row : rows)
        plot.categories.push_back(row.condition.text());
    const auto addRow = [&](const std::string &name, int label) {
        Plot::Series &series = plot.series.emplace_back(name);
        for (const ConditionRow &row : rows)
            series.y.push_back(std::round(100 * row.tallies[label + 1].loss()) + 0.0);
    };
    addRow("(all)", noClass);
    for (const int label : classes)
        addRow(study.className(label), label);
    return plot;
}

Plot curveOf(const ConditionInfo &info, std::span<const ConditionRow> rows, const ConditionTally &clean)
{
    std::map<double, const ConditionTally *> points{{info.neutral, &clean}};
    for (const ConditionRow &row : rows) {
        if (row.condition.name == info.name)
            points[row.condition.value] = &row.whole();
    }
    const Plot::Series bound{.style = Plot::Series::Style::Dashes, .colour = Plot::Series::neutral};
    Plot plot{.title = fmt::format("Accuracy under {}, with its 95% interval", info.name),
              .xTitle = info.unit,
              .yTitle = "Accuracy",
              .series = {{.colour = 1}, bound, bound, {.style = Plot::Series::Style::Points, .colour = 1}},
              .isShare = true,
              .id = info.name};
    for (const auto &[value, tally] : points) {
        const auto [lower, upper] = wilsonInterval(tally->right, tally->count);
        for (std::size_t place = 0; const double y : {tally->accuracy(), lower, upper, tally->accuracy()}) {
            plot.series[place].x.push_back(value);
            plot.series[place++].y.push_back(y);
        }
    }
    return plot;
}

Table conditionTable(const LoadedStudy &study, std::span<const ConditionRow> rows)
{
    Table table{.title = "Conditions",
                .columns = {{"Condition"},
                            {"Unit"},
                            {"Count", Count},
                            {"Accuracy", Share},
                            {"95% CI", Number},
                            {"Change (95% CI)", Number},
                            {"Loses the most"},
                            {"Note"}},
                .id = "conditions"};
    const std::vector falls = firstFalls(rows);
    for (const ConditionRow &row : rows) {
        const auto lost = [](const ConditionTally &tally) { return std::ssize(tally.broken) - tally.fixed; };
        const auto worst = std::ranges::max_element(row.tallies.begin() + 1, row.tallies.end(), {}, lost);
        const PairedChange change = row.change();
        table.rows.push_back(
            {row.condition.text(), row.condition.info().unit, double(row.whole().count),
             row.whole().accuracy(),
             fmt::format("{:.1f} to {:.1f}", 100 * row.interval().lower, 100 * row.interval().upper),
             fmt::format("{:+.1f} ({:+.1f} to {:+.1f})", 100 * change.change, 100 * change.low,
                         100 * change.high),
             lost(*worst) > 0
                 ? fmt::format("{} ({} of {})", study.className(int(worst - row.tallies.begin()) - 1),
                               grouped(lost(*worst)), grouped(worst->count))
                 : "",
             std::ranges::contains(falls, row.condition) ? "first to lose 5 points" : ""});
    }
    return table;
}

Json tallyJson(const LoadedStudy &study, const std::vector<ConditionTally> &tallies)
{
    const auto figures = [](const ConditionTally &tally) {
        const auto [lower, upper] = wilsonInterval(tally.right, tally.count);
        return Json{{"count", tally.count},
                    {"accuracy", tally.accuracy()},
                    {"accuracy_interval", tally.count > 0 ? Json{lower, upper} : Json()},
                    {"loss", tally.loss()}};
    };
    Json json = figures(tallies.front());
    for (int label = 0; label < study.classCount(); ++label) {
        Json entry{{"class", study.className(label)}};
        entry.update(figures(tallies[label + 1]));
        json["per_class"].push_back(std::move(entry));
    }
    return json;
}

Json conditionJson(const LoadedStudy &study, int set, const ConditionRow &row)
{
    Json json{
        {"name", row.condition.name}, {"value", row.condition.value}, {"unit", row.condition.info().unit}};
    json.update(tallyJson(study, row.tallies));
    json["loss_interval"] = {-row.change().high, -row.change().low};
    json["p"] = row.change().p;
    json["broken"] = Json::array();
    for (const int sample : row.whole().broken)
        json["broken"].push_back(study.tables[set]->keys[sample]);
    return json;
}

} // namespace

Result robustnessResult(const LoadedStudy &study, int set, std::span<const Condition> conditions,
                        const ConditionAnswers &answers)
{
    const SampleTable &table = *study.tables[set];
    const std::vector clean = tallyCondition(table, table.predictions, study.classCount());
    std::vector<ConditionRow> rows;
    for (const Condition &condition : conditions) {
        if (answers.contains(condition) && !std::ranges::contains(rows, condition, &ConditionRow::condition))
            rows.push_back({condition, tallyCondition(table, answers.at(condition), study.classCount())});
    }
    // The worst come first, for a front end that has room for few.
    std::vector ranked = rows;
    std::ranges::stable_sort(ranked, std::greater(),
                             [](const ConditionRow &row) { return row.whole().loss(); });
    const ConditionRow &worst = ranked.front();
    const std::vector classes = sufferingClasses(rows, clean);
    std::set<std::string> falling;
    std::vector<std::string> falls;
    for (const Condition &condition : firstFalls(rows)) {
        falls.push_back(condition.text());
        falling.insert(condition.name);
    }

    Result result{
        .scalars = {{"Set",
                     fmt::format("{}, {}", study.sets[set].name, counted(clean.front().count, "sample"))},
                    {"Clean accuracy", clean.front().accuracy(), Share},
                    {"Worst", fmt::format("{} under {}", formatValue(worst.whole().accuracy(), Share),
                                          worst.condition.text())},
                    {"Conditions that lose five points", double(falling.size()), Count}},
        .tables = {conditionTable(study, rows)},
        .plots = {lossMap(study, mapColumns(rows, ranked), classes)}};
    for (const ConditionRow &row : ranked) {
        if (!std::ranges::contains(result.plots, row.condition.name, &Plot::id))
            result.plots.push_back(curveOf(row.condition.info(), rows, clean.front()));
    }
    Json json{{"set", study.sets[set].name},
              {"clean", tallyJson(study, clean)},
              {"first_falls", falls},
              {"map_classes", classes}};
    for (const ConditionRow &row : rows)
        json["conditions"].push_back(conditionJson(study, set, row));
    result.json = jsonText(json);
    return result;
}

} // namespace latentlens
