#include "plugins/steering/Report.h"

#include "core/base/Csv.h"
#include "core/base/Json.h"
#include "core/base/Text.h"
#include "core/model/PreprocessingJson.h"

namespace latentlens::steering {
namespace {

constexpr ByMeasure<const char *> measureNames{"inc", "deviation", "added_deviation", "drift"};

Json toJson(const Coefficient &coefficient)
{
    return {
        {"value", coefficient.value}, {"standard_error", coefficient.standardError}, {"p", coefficient.p}};
}

Json toJson(const Regression &line)
{
    return {
        {"intercept", toJson(line.intercept)}, {"slope", toJson(line.slope)}, {"r_squared", line.rSquared}};
}

Json toJson(const Interval &interval)
{
    return std::isnan(interval.low) ? Json() : Json::array({interval.low, interval.high});
}

Json failuresOf(const Report &report, std::int64_t count)
{
    return report.tests.limit ? Json(count) : Json();
}

Json toJson(const Report &report, const GroupSummary &group)
{
    Json json{{"name", group.group.name()}};
    for (const Measure measure : allMeasures) {
        const Mean &mean = group.means[measure];
        json[measureNames[measure]] = {
            {"mean", mean.value}, {"interval", toJson(mean.interval)}, {"letters", join(mean.letters, "")}};
    }
    json["regression"] = toJson(group.line);
    json["offset"] = toJson(group.terms.offset);
    json["interaction"] = toJson(group.terms.interaction);
    json["failures"] = failuresOf(report, group.failures);
    return json;
}

Json rowToJson(const Report &report, std::size_t place)
{
    const Row &row = report.seen.rows[place];
    const Change &change = row.change;
    return {{"frame", report.frameOf(place)},
            {"group", report.groupOf(place).name()},
            {"size", report.groupOf(place).size()},
            {"draw", place % report.design.draws},
            {"x", change.x},
            {"y", change.y},
            {"scale", change.scale},
            {"contrast", change.contrast},
            {"brightness", change.brightness},
            {"blur", change.blur},
            {"flip", int(change.flip)},
            {"angle", row.untouched.angle},
            {"untouched_prediction", row.untouched.prediction},
            {"expected", row.expected()},
            {"prediction", row.prediction},
            {measureNames[Inc], report.incOf(place)},
            {measureNames[Deviation], row.deviation()},
            {measureNames[AddedDeviation], row.addedDeviation()},
            {measureNames[Drift], row.drift()}};
}

Json toJson(const Report &report, const Comparison &comparison)
{
    Json json{{"size", comparison.size}};
    for (const Measure measure : allMeasures) {
        const Anova &anova = comparison.anovas[measure];
        json["anova"][measureNames[measure]] = {
            {"f", anova.f}, {"p", anova.p}, {"freedom", {anova.means.size() - 1, anova.residualFreedom}}};
    }
    json["regression"] = toJson(comparison.pooled);
    json["regression"]["slope"]["interval"] = toJson(comparison.pooledSlope);
    json["common_slope"] = toJson(comparison.grouped.commonSlope);
    Json &interactions = json["interactions"] = toJson(comparison.grouped.ofReference);
    const auto reference = std::ranges::find_if(comparison.groups, &GroupSummary::isReference);
    interactions["reference"] = reference == comparison.groups.end() ? Json() : Json(reference->group.name());
    interactions["f"] = comparison.grouped.interactionF;
    interactions["p"] = comparison.grouped.interactionP;
    for (const GroupSummary &group : comparison.groups)
        json["groups"].push_back(toJson(report, group));
    for (const std::size_t row : report.worstRows(comparison))
        json["worst"].push_back(rowToJson(report, row));
    return json;
}

void writeJsonRows(const Report &report, const std::filesystem::path &path, Progress &progress)
{
    AtomicFile file(path);
    for (std::size_t row = 0; row < report.seen.rows.size(); ++row) {
        progress.step("Writing the rows", std::int64_t(row), std::ssize(report.seen.rows));
        file.write((row == 0 ? "[\n" : ",\n") +
                   rowToJson(report, row).dump(-1, ' ', false, Json::error_handler_t::replace));
    }
    file.write("\n]\n");
    file.commit();
}

void writeCsvRows(const Report &report, const std::filesystem::path &path, Progress &progress)
{
    CsvWriter file(path);
    const Json first = rowToJson(report, 0);
    for (const auto &field : first.items())
        file.text(field.key());
    file.endRow();
    for (std::size_t row = 0; row < report.seen.rows.size(); ++row) {
        progress.step("Writing the rows", std::int64_t(row), std::ssize(report.seen.rows));
        for (const Json &value : rowToJson(report, row))
            file.text(value.is_string() ? value.get<std::string>() : value.dump());
        file.endRow();
    }
    file.commit();
}

} // namespace

std::string jsonOf(const Report &report, const std::map<std::string, double> &seconds)
{
    std::vector<SkippedSample> skipped = report.design.log.images->info().skipped;
    skipped.append_range(report.seen.unreadable);
    Json json{{"frames", report.seen.frames.size()},
              {"stride", report.design.stride},
              {"rows", report.seen.rows.size()},
              {"seed", report.design.seed},
              {"unit", report.angles.unitName()},
              {"order", kindNames()},
              {"preprocessing", Json::parse(preprocessingToJson(report.design.preprocessing))},
              {"threshold", report.chosenStep().threshold},
              {"suggested_threshold", report.suggestedThreshold()},
              {"saturated", isSaturated(report.chosenStep())},
              {"neurons", report.seen.baseline.total()},
              {"baseline",
               {{"covered", report.chosenStep().covered},
                {"coverage", report.chosenStep().coverage},
                {"deviation", report.untouchedDeviation()},
                {"failures", failuresOf(report, report.untouchedFailures())}}},
              {"failures", failuresOf(report, report.failures())}};
    for (const NeuronLayer &layer : report.layers)
        json["layers"].push_back({{"name", layer.name}, {"neurons", layer.neurons}});
    for (const SweepStep &step : report.steps)
        json["sweep"].push_back({{"threshold", step.threshold},
                                 {"covered", step.covered},
                                 {"coverage", step.coverage},
                                 {"mean_inc", step.meanInc},
                                 {"waking_share", step.wakingShare}});
    for (const Comparison &comparison : report.comparisons)
        json["sizes"].push_back(toJson(report, comparison));
    json["skipped"] = latentlens::toJson(skipped);
    json["findings"] = latentlens::toJson(report.findings);
    json["seconds"] = seconds;
    return jsonText(json);
}

void writeRows(const Report &report, const std::filesystem::path &file, Progress &progress)
{
    (lowerCase(file.extension().string()) == ".json" ? writeJsonRows : writeCsvRows)(report, file, progress);
}

} // namespace latentlens::steering
