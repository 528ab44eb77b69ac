#include "core/store/Relabels.h"

#include "core/base/Error.h"
#include "core/data/readers/CasePack.h"
#include "core/store/Database.h"

#include <fmt/format.h>

namespace latentlens {
namespace {

/// By row.
std::map<int, int> givenLabels(const LoadedStudy &study, int set)
{
    std::map<std::string_view, int> classes;
    for (int index = 0; index < study.classCount(); ++index)
        classes.emplace(study.classNames[index], index);
    std::vector<const Relabel *> own;
    std::vector<std::string> keys;
    for (const Relabel &entry : study.relabels) {
        if (entry.set == study.sets[set].name) {
            own.push_back(&entry);
            keys.push_back(entry.sample);
        }
    }
    std::map<int, int> labels;
    const SampleTable &table = *study.tables[set];
    for (std::size_t place = 0; const int row : keys.empty() ? std::vector<int>() : table.keys.find(keys)) {
        const Relabel &entry = *own[place++];
        const int label = classes.contains(entry.className) ? classes.at(entry.className) : entry.classIndex;
        if (row >= 0 && table.fingerprint(row) == entry.fingerprint && label >= 0 &&
            label < study.classCount())
            labels[row] = label;
    }
    return labels;
}

} // namespace

std::int64_t relabel(Project &project, const LoadedStudy &study, std::span<const SampleRef> samples,
                     int classIndex)
{
    for (const SampleRef sample : samples) {
        if (study.sets[sample.set].format == campaignFormat)
            throw Error(Error::Kind::Usage, {},
                        fmt::format("The corner cases of \"{}\" have their originals' labels.",
                                    study.sets[sample.set].name),
                        "Give such a case a verdict with review.");
    }
    std::int64_t step = 0;
    project.database().write([&](SQLite::Database &db) {
        // A number is never given twice, so an undo cannot hit another process's step.
        step = db.execAndGet("SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'relabels'")
                   .getInt64();
        for (const auto [set, row] : samples)
            execute(db, "INSERT INTO relabels VALUES (NULL, ?, ?, ?, ?, ?, ?)", step, study.sets[set].name,
                    study.tables[set]->keys[row], std::int64_t(study.tables[set]->fingerprint(row)),
                    study.classNames[classIndex], classIndex);
    });
    return step;
}

std::int64_t undoRelabel(Project &project, std::optional<std::int64_t> step)
{
    std::int64_t count = 0;
    project.database().write([&](SQLite::Database &db) {
        execute(db, "DELETE FROM relabels WHERE step = ?",
                step ? *step : db.execAndGet("SELECT max(step) FROM relabels").getInt64());
        count = db.getChanges();
    });
    return count;
}

std::int64_t restoreLabels(Project &project, const LoadedStudy &study, std::span<const SampleRef> samples)
{
    std::int64_t count = 0;
    project.database().write([&](SQLite::Database &db) {
        for (const auto [set, row] : samples) {
            execute(db, "DELETE FROM relabels WHERE set_name = ? AND sample = ?", study.sets[set].name,
                    study.tables[set]->keys[row]);
            count += db.getChanges() > 0;
        }
    });
    return count;
}

void applyRelabels(LoadedStudy &study)
{
    for (int set = 0; set < study.setCount(); ++set) {
        const SampleTable &before = *study.tables[set];
        const std::map given = givenLabels(study, set);
        const auto holds = [&](const auto &entry) {
            return before.sourceLabels.contains(entry.first) && before.labels[entry.first] == entry.second;
        };
        if (given.size() == before.sourceLabels.size() && std::ranges::all_of(given, holds))
            continue;
        const auto table = std::make_shared<SampleTable>(before);
        table->labels = before.uncorrectedLabels();
        table->sourceLabels.clear();
        for (const auto &[row, label] : given)
            table->sourceLabels[row] = std::exchange(table->labels[row], label);
        study.tables[set] = table;
    }
}

} // namespace latentlens
