#include "core/study/PlanReport.h"

#include "core/base/Json.h"
#include "core/base/Text.h"
#include "core/model/PreprocessingJson.h"

#include <fmt/format.h>

namespace latentlens {
namespace {

std::vector<std::int64_t> classCounts(const MappedSet &set, std::size_t classes)
{
    std::vector<std::int64_t> counts(classes);
    for (std::int64_t sample = 0; sample < set.dataset->size() && classes > 0; ++sample) {
        if (const int index = set.classOf(set.dataset->label(sample)); index != noClass)
            ++counts[index];
    }
    return counts;
}

std::vector<SkippedSample> skippedOf(const ImportPlan &plan, const MappedSet &set)
{
    std::vector<SkippedSample> skipped = set.dataset->info().skipped;
    if (plan.trial && &set == &plan.sets.front())
        skipped.append_range(plan.trial->skipped());
    return skipped;
}

bool hasTrialAccuracy(const ImportPlan &plan)
{
    return plan.trial && !plan.classes.names.empty();
}

} // namespace

std::vector<Scalar> describePlan(const ImportPlan &plan)
{
    std::vector<Scalar> scalars;
    if (plan.model.model)
        scalars.push_back({"Model", fmt::format("{}, through {}", plan.model.model->info().format,
                                                plan.model.model->info().runtime)});
    if (plan.network.runner) {
        const std::string &source = plan.model.preprocessingSource;
        scalars.push_back({"Device", plan.network.runner->info().device});
        scalars.push_back({"Input", describePreprocessing(plan.network.preprocessing)});
        if (!source.empty())
            scalars.push_back({"Defaults from", source});
    }
    for (const MappedSet &set : plan.sets)
        scalars.push_back({"Set " + set.name, fmt::format("{}, {}", counted(set.dataset->size(), "sample"),
                                                          set.dataset->info().format)});
    if (hasTrialAccuracy(plan))
        scalars.push_back({"Trial run",
                           fmt::format("{} right, on {}",
                                       formatValue(plan.trial->accuracy(plan.classes), ValueFormat::Share),
                                       counted(plan.trial->count(), "training image")),
                           ValueFormat::Text, "trial"});
    return scalars;
}

Table classMapTable(const ImportPlan &plan)
{
    const std::vector<std::string> &names = plan.classes.names;
    Table table{fmt::format("Classes, matched {}", classOrderDescription(plan.classes.order)),
                {{"Output", ValueFormat::Count}, {"Class"}}};
    for (std::size_t index = 0; index < names.size(); ++index)
        table.rows.push_back({double(index), names[index]});
    for (const MappedSet &set : plan.sets) {
        table.columns.push_back({set.name, ValueFormat::Count});
        const std::vector counts = classCounts(set, names.size());
        for (std::size_t index = 0; index < names.size(); ++index)
            table.rows[index].emplace_back(counts[index] > 0 ? double(counts[index]) : std::nan(""));
    }
    return table;
}

Table skippedTable(const ImportPlan &plan)
{
    Table table{"Skipped while listing and in the trial run; the long run may find more",
                {{"Set"}, {"Sample"}, {"Reason"}}};
    for (const MappedSet &set : plan.sets) {
        for (const SkippedSample &sample : skippedOf(plan, set))
            table.rows.push_back({set.name, sample.path, sample.reason});
    }
    return table;
}

Result planResult(const ImportPlan &plan)
{
    Json json{{"classes", plan.classes.names},
              {"class_order", classOrderName(plan.classes.order)},
              {"preprocessing",
               plan.network.runner ? Json::parse(preprocessingToJson(plan.network.preprocessing)) : Json()},
              {"trial", hasTrialAccuracy(plan) ? Json{{"count", plan.trial->count()},
                                                      {"accuracy", plan.trial->accuracy(plan.classes)}}
                                               : Json()},
              {"findings", toJson(plan.findings)}};
    for (const MappedSet &set : plan.sets)
        json["sets"][set.name] = {{"format", set.dataset->info().format},
                                  {"count", set.dataset->size()},
                                  {"class_counts", classCounts(set, plan.classes.names.size())},
                                  {"skipped", toJson(skippedOf(plan, set))}};
    Result result{describePlan(plan), {classMapTable(plan), skippedTable(plan)}, jsonText(json)};
    std::erase_if(result.tables, [](const Table &table) { return table.rows.empty(); });
    return result;
}

} // namespace latentlens
