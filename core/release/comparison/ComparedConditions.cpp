#include "core/base/Json.h"
#include "core/release/comparison/Comparison.h"
#include "core/robustness/Conditioning.h"

namespace latentlens {

void addConditions(Result &result, const Comparison &comparison, std::span<const Condition> asked,
                   DeviceChoice device, Progress &progress)
{
    using enum ValueFormat;
    const Release &before = comparison.before;
    const Release &after = comparison.after;
    Table table{.title = "Accuracy under conditions",
                .columns = {{"Set"},
                            {"Condition"},
                            {"Before", Share},
                            {"After", Share},
                            {"Paired", Count},
                            {"Change (95% CI)", Number}},
                .id = "conditions"};
    Json list = Json::array();
    for (const ComparedSet &set : comparison.sets) {
        if (set.setAfter == 0 || !robustnessObstacle(before.study, set.setBefore).empty() ||
            !robustnessObstacle(after.study, set.setAfter).empty())
            continue;
        const auto answersOf = [&](const Release &side, int own) {
            return asked.empty() ? storedConditions(*side.project, side.study, own)
                                 : answersUnder(asked, side.study, own, *side.project, device, progress);
        };
        const auto accuracyOf = [](const LoadedStudy &study, int own, std::span<const int> predictions) {
            return tallyCondition(*study.tables[own], predictions, study.classCount()).front().accuracy();
        };
        const ConditionAnswers earlier = answersOf(before, set.setBefore);
        for (const auto &[condition, predictions] : answersOf(after, set.setAfter)) {
            if (!earlier.contains(condition))
                continue;
            const double first = accuracyOf(before.study, set.setBefore, earlier.at(condition));
            const double second = accuracyOf(after.study, set.setAfter, predictions);
            std::int64_t fixed = 0;
            std::int64_t broken = 0;
            for (const RowPair rows : set.pairs) {
                const bool wasRight = earlier.at(condition)[rows.before] ==
                                      before.study.tables[set.setBefore]->labels[rows.before];
                const bool isRight =
                    predictions[rows.after] == after.study.tables[set.setAfter]->labels[rows.after];
                fixed += isRight && !wasRight;
                broken += wasRight && !isRight;
            }
            const PairedChange change = pairedChange(std::ssize(set.pairs), fixed, broken);
            table.rows.push_back({set.overall.name, condition.text(), first, second, double(set.pairs.size()),
                                  describeChange(change)});
            list.push_back({{"set", set.overall.name},
                            {"name", condition.name},
                            {"value", condition.value},
                            {"before", first},
                            {"after", second},
                            {"paired", set.pairs.size()},
                            {"accuracy_change", change.change},
                            {"accuracy_change_interval", {change.low, change.high}}});
        }
    }
    if (!asked.empty() && table.rows.empty())
        throw Error(Error::Kind::Usage, after.project->folder(),
                    "The two sides share no labelled set of images with a classifier, beside training.",
                    "Leave out --condition.");
    if (!table.rows.empty())
        result.tables.push_back(std::move(table));
    Json json = Json::parse(result.json);
    json["conditions"] = list;
    result.json = jsonText(json);
}

} // namespace latentlens
