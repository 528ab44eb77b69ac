#include "core/store/ConditionRuns.h"

#include "core/data/ArrayFiles.h"
#include "core/store/RunKey.h"

namespace latentlens {

ConditionAnswers storedConditions(Project &project, const LoadedStudy &study, int set)
{
    ConditionAnswers answers;
    for (const Run &run : project.runsOf("condition")) {
        const Json record = Json::parse(run.record);
        if (record.at("table") != study.sets[set].tableKey)
            continue;
        readStoredRun(project, run, [&](const Run &stored) {
            std::vector predictions = readNpyVector<std::int32_t>(stored.folder / "predictions.npy");
            const auto isKnown = [&](int label) { return label >= noAnswer && label < study.classCount(); };
            if (std::ssize(predictions) == study.tables[set]->size() &&
                std::ranges::all_of(predictions, isKnown))
                answers[Condition::parse(record.at("condition").get<std::string>())] = std::move(predictions);
        });
    }
    return answers;
}

void storeCondition(Project &project, const LoadedStudy &study, int set, const Condition &condition,
                    std::span<const int> predictions)
{
    project.storeRun(
        describeRun("condition", {{"table", study.sets[set].tableKey}, {"condition", condition.text()}}),
        [&](const auto &folder) { writeNpy(folder / "predictions.npy", arrayView(predictions)); });
}

std::vector<ConditionTally> tallyCondition(const SampleTable &table, std::span<const int> predictions,
                                           int classCount)
{
    std::vector<ConditionTally> tallies(classCount + 1);
    for (int row = 0; row < table.size(); ++row) {
        const int label = table.labels[row];
        if (label == noClass || predictions[row] == noClass)
            continue;
        const bool isRight = predictions[row] == label;
        for (ConditionTally *tally : {tallies.data(), &tallies[label + 1]}) {
            ++tally->count;
            tally->right += isRight;
            tally->fixed += isRight && table.isMisclassified(row);
            if (!isRight && !table.isMisclassified(row))
                tally->broken.push_back(row);
        }
    }
    return tallies;
}

} // namespace latentlens
