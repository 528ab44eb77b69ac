#include "core/study/TableCache.h"

#include "core/store/RunKey.h"
#include "core/store/TableFiles.h"
#include "core/study/Features.h"

namespace latentlens {
namespace {

/// All that decides an image's vectors.
Json networkOf(const Run &run)
{
    Json inputs = Json::parse(run.record);
    for (const char *key : {"data", "class_map", "skipped"})
        inputs.erase(key);
    return inputs;
}

std::string hashOfAdditions(const SampleTable &additions)
{
    Hasher hasher;
    for (const SampleColumn &column : additions.columns) {
        hasher.addField(column.name)
            .add(std::as_bytes(std::span(column.codes)))
            .add(std::as_bytes(std::span(column.numbers)));
        for (const std::string &value : column.values)
            hasher.addField(value);
    }
    return hasher.add(std::as_bytes(additions.ids.numbers()))
        .add(std::as_bytes(additions.ids.text()))
        .add(std::as_bytes(std::span(additions.logits.data(), additions.logits.size())))
        .finishHex();
}

} // namespace

std::vector<SampleTable> earlierTables(Project &project, const Run &run)
{
    // Each is read for its checksum, and an older one seldom has an image that these lack.
    constexpr std::size_t most = 8;
    const Json network = networkOf(run);
    const int classCount = network.at("classes");
    const bool turnsImages = network.at("preprocessing").value("exif", false);
    std::vector<SampleTable> tables;
    for (const Run &earlier : project.runsOf(run.analysis)) {
        SampleTable table;
        const auto read = [&](const Run &stored) { table = readTable(stored.folder, classCount); };
        const auto addFeatures = [&](const Run &stored) { readAdditions(stored.folder, table, classCount); };
        // The pixel hashes do not tell which images were turned.
        if (tables.size() < most && networkOf(earlier) == network && readStoredRun(project, earlier, read) &&
            readStoredRun(project, featuresRun(earlier.key), addFeatures) &&
            !(turnsImages && table.turnedImages > 0))
            tables.push_back(std::move(table));
    }
    return tables;
}

SampleTable storeTable(Project &project, const Run &run, SampleTable table, int classCount)
{
    if (!table.pixelHashes.empty())
        project.storeRun(featuresRun(run.key),
                         [&](const auto &folder) { writeAdditions(folder, {.features = table.features}); });
    project.storeRun(run, [&](const auto &folder) { writeTable(folder, table); });
    table = {};
    return readTable(project.findRun(run.key).value().folder, classCount);
}

std::string storeSourceColumns(Project &project, const std::string &tableKey, SampleTable &table,
                               const MappedSet &set, int classCount)
{
    const std::size_t ownColumns = table.columns.size();
    const Vectors ownLogits = table.logits;
    addSourceColumns(table, set, classCount);
    const SampleTable additions{
        .logits = table.logits.data() == ownLogits.data() ? Vectors() : table.logits,
        .ids = table.ids,
        .columns = {table.columns.begin() + std::ptrdiff_t(ownColumns), table.columns.end()}};
    if (additions.columns.empty() && additions.ids.size() == 0 && additions.logits.rows() == 0)
        return {};
    const Run run = describeRun("columns", {{"table", tableKey}, {"content", hashOfAdditions(additions)}});
    if (!readStoredRun(project, run, [](const Run &) {}))
        project.storeRun(run, [&](const auto &folder) { writeAdditions(folder, additions); });
    return run.key;
}

} // namespace latentlens
