#include "core/data/OpenFolder.h"

#include "core/base/Text.h"
#include "core/data/OpenDataset.h"
#include "core/data/SampleFiles.h"
#include "core/data/common/Refusals.h"
#include "core/data/common/TextFile.h"
#include "core/data/images/FileImages.h"
#include "core/data/readers/Cifar.h"
#include "core/data/tables/OpenTable.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <unordered_set>

namespace latentlens::data {
namespace fs = std::filesystem;
namespace {

using DatasetPointer = std::shared_ptr<const Dataset>;

/// GTSRB's training set: each class folder has a table of its own. Null for any other folder.
DatasetPointer openClassTables(DatasetInfo info, const fs::path &folder, const Listing &listing,
                               Progress &progress)
{
    const auto tableOf = [&](const std::string &name) { return folder / name / ("GT-" + name + ".csv"); };
    std::error_code ignored;
    if (listing.folders.empty() || !std::ranges::all_of(listing.folders, [&](const std::string &name) {
            return fs::exists(tableOf(name), ignored);
        }))
        return nullptr;
    ListedImages all{fs::absolute(folder)};
    std::list<std::vector<SampleColumn>> metadata;
    std::vector<ColumnsPart> parts;
    for (const std::string &name : listing.folders) {
        info.companionFiles.push_back(tableOf(name));
        std::optional<ListedImages> images = tryLabelTable(tableOf(name), progress);
        if (!images) {
            info.skipped.push_back({name, "Its table lists no image that is there."});
            continue;
        }
        const std::string prefix = name + '/';
        const std::unordered_set<std::string_view> listed(images->keys.begin(), images->keys.end());
        for (const std::string &file : tryListFolder(folder / name, progress).files) {
            if (hasImageExtension(file) && !listed.contains(file))
                info.skipped.push_back({prefix + file, "Its folder's table does not list it."});
        }
        for (const std::string &key : images->keys)
            all.keys.push_back(prefix + key);
        for (const SkippedSample &missing : images->skipped)
            all.skipped.push_back({prefix + missing.path, missing.reason});
        parts.push_back({metadata.emplace_back(std::move(images->metadata)), int(images->keys.size())});
        std::ranges::move(images->labels, std::back_inserter(all.labels));
    }
    checkSampleCount(folder, std::ssize(all.keys));
    all.metadata = stackColumns(parts);
    info.format = "class folders with tables (GTSRB)";
    return makeListedImages(std::move(info), std::move(all));
}

struct FoundTable
{
    fs::path file;
    ListedImages images;
};

/// The one table among the files that labels images, and only images under the folder.
std::optional<FoundTable> onlyLabelTable(const fs::path &place, std::span<const std::string> names,
                                         const fs::path &folder, Progress &progress,
                                         LabelColumn labels = LabelColumn::Any)
{
    std::optional<FoundTable> found;
    for (const std::string &name : names) {
        std::optional<ListedImages> images = tryLabelTable(place / name, progress, labels);
        if (!images)
            continue;
        const std::string way = fs::weakly_canonical(folder).lexically_relative(images->root).string() + '/';
        if (way != "./") {
            if (!std::ranges::all_of(images->keys,
                                     [&](const std::string &key) { return key.starts_with(way); }))
                continue;
            images->root /= way;
            for (std::string &key : images->keys)
                key.erase(0, way.size());
        }
        if (found)
            throw inputError(folder,
                             fmt::format("Both {} and {} give labels for its images.",
                                         found->file.filename().string(), name),
                             "Give the path of the table that you mean.");
        found = FoundTable{place / name, std::move(*images)};
    }
    return found;
}

/// A split's table often lies a level or two above its images, as GT-final_test.csv does.
std::optional<FoundTable> labelTableAbove(const fs::path &folder, Progress &progress)
{
    std::optional<Split> split;
    fs::path place = fs::weakly_canonical(folder);
    for (int level = 0; level < 2; ++level) {
        split = split ? split : splitOfFolder(place.filename().string());
        place = place.parent_path();
        if (!split)
            continue;
        std::vector<std::string> names = tableFiles(place, tryListFolder(place, progress).files);
        std::erase_if(names, [&](const std::string &name) { return splitIn(name) != split; });
        if (std::optional<FoundTable> found = onlyLabelTable(place, names, folder, progress))
            return found;
    }
    return std::nullopt;
}

/// The folder's images with the table's labels. Class folders stand if the table covers only some images.
DatasetPointer withTable(DatasetInfo info, const DatasetPointer &plain, FoundTable table, Progress &progress)
{
    const std::string name = table.file.filename();
    const std::unordered_set<std::string_view> listed(table.images.keys.begin(), table.images.keys.end());
    for (std::int64_t sample = 0; sample < plain->size(); ++sample) {
        if (std::string key = plain->key(sample); !listed.contains(key))
            info.skipped.push_back({std::move(key), name + " does not list it."});
    }
    if (plain->info().labelNames.size() > 1 && std::ssize(info.skipped) * 10 > plain->size())
        return plain;
    refuseSeveralSets(table.file, progress);
    info.format = "images with a table of labels";
    info.companionFiles.push_back(table.file);
    info.findings.push_back(
        {Finding::Severity::Note, "labels-from", fmt::format("The labels are taken from {}.", name)});
    if (!info.skipped.empty())
        info.findings.push_back({Finding::Severity::Warning, "images-not-listed",
                                 fmt::format("Left out {} that {} does not list.",
                                             counted(std::ssize(info.skipped), "image"), name)});
    return makeListedImages(std::move(info), std::move(table.images));
}

/// Folders such as images_1 and images_2 only divide the files.
bool areClassFolders(const Dataset &plain)
{
    const auto isPart = [](const std::string &name) {
        return std::ranges::any_of(wordsOf(name), [](const std::string &word) {
            return isOneOf(word, "image images img imgs part batch shard chunk");
        });
    };
    return plain.info().labelNames.size() > 1 && !std::ranges::all_of(plain.info().labelNames, isPart);
}

/// Whether the table only calls the folders by other names.
bool groupsAsFolders(const ListedImages &images)
{
    std::map<std::string, std::string> labelOfFolder;
    std::map<std::string, std::string> folderOfLabel;
    for (std::size_t row = 0; row < images.keys.size(); ++row) {
        const std::string folder = images.keys[row].substr(0, images.keys[row].find('/'));
        const std::string &label = images.labels[row];
        if (labelOfFolder.try_emplace(folder, label).first->second != label ||
            folderOfLabel.try_emplace(label, folder).first->second != folder)
            return false;
    }
    return true;
}

/// The class folders give the labels, and all the table's columns are metadata.
DatasetPointer withSideTable(const Dataset &plain, const fs::path &folder, const FoundTable &table)
{
    std::unordered_map<std::string_view, int> rowOfKey;
    for (const std::string &key : table.images.keys)
        rowOfKey.emplace(key, int(rowOfKey.size()));
    std::vector<std::string> keys(plain.size());
    std::vector<int> labels(plain.size());
    for (std::int64_t sample = 0; sample < plain.size(); ++sample) {
        keys[sample] = plain.key(sample);
        labels[sample] = plain.label(sample);
    }
    DatasetInfo info = plain.info();
    for (const SampleColumn &column : table.images.metadata) {
        std::vector<std::string> cells(keys.size());
        std::ranges::transform(keys, cells.begin(), [&](const std::string &key) {
            return rowOfKey.contains(key) ? column.text(rowOfKey.at(key)) : "";
        });
        info.metadata.push_back(SampleColumn::ofTexts(column.name, cells));
    }
    info.companionFiles.push_back(table.file);
    info.findings.push_back({Finding::Severity::Note, "labels-from",
                             fmt::format("The labels are the folders, and {} gives metadata. For labels from "
                                         "it, name that column \"label\".",
                                         table.file.filename().string())});
    return makeFileImages(std::move(info), std::move(labels), fs::absolute(folder), std::move(keys));
}

/// Otherwise the images would silently count as having no labels.
void refuseUnreadableLabels(const fs::path &folder, std::span<const std::string> files, Progress &progress)
{
    for (const char *name :
         {"annotations.json", "annotations.xml", "labels.json", "labels.jsonl", "metadata.jsonl"}) {
        if (std::ranges::binary_search(files, name))
            TextTable::ofText(folder / name, readText(folder / name, progress));
    }
}

/// Archives unpack into a folder within a folder. A single class is told from that by holding images itself.
bool isWrapper(const fs::path &folder, const Listing &listing, Progress &progress)
{
    if (listing.folders.size() != 1 || std::ranges::any_of(listing.files, hasImageExtension) ||
        !tableFiles(folder, listing.files).empty())
        return false;
    const fs::path inner = folder / listing.folders.front();
    const Listing inside = tryListFolder(inner, progress);
    if (std::ranges::none_of(inside.files, hasImageExtension))
        return !inside.folders.empty() || !sampleFiles(inner, inside.files).empty();
    return !tableFiles(inner, inside.files).empty() && !parseInteger(listing.folders.front());
}

DatasetPointer openLevel(const DatasetInfo &info, const fs::path &folder, int depth, Progress &progress)
{
    const Listing listing = listFolder(folder, progress);
    const std::vector<std::string> arrays = sampleFiles(folder, listing.files);
    if (const std::vector<fs::path> batches = trainingBatches(folder, arrays); !batches.empty())
        return openCifar(info.path, batches, progress);
    if (arrays.empty() && depth < 4 && isWrapper(folder, listing, progress))
        return openLevel(info, folder / listing.folders.front(), depth + 1, progress);
    if (!listing.folders.empty() || !arrays.empty())
        refuseSeveralSets(folder, progress);
    // A picture or two beside a data file, such as the Projector's sprite, is not the set.
    if (!arrays.empty() && listing.folders.empty() &&
        std::ranges::count_if(listing.files, hasImageExtension) <= 2) {
        if (arrays.size() > 1)
            throw inputError(
                folder, fmt::format("It holds several data files, such as {} and {}.", arrays[0], arrays[1]),
                "Give the path of one of them.");
        return openDataset(folder / arrays.front(), progress);
    }
    if (DatasetPointer set = openClassTables(info, folder, listing, progress))
        return set;
    const DatasetPointer plain = openImageFolder(info, folder, listing, progress);
    const std::vector tables = tableFiles(folder, listing.files);
    const auto findTable = [&](LabelColumn labels) -> std::optional<FoundTable> {
        try {
            return onlyLabelTable(folder, tables, folder, progress, labels);
        } catch (const Error &error) {
            // Class folders need no table.
            if (error.kind() != Error::Kind::Input || plain->info().labelNames.size() < 2)
                throw;
            return std::nullopt;
        }
    };
    std::optional<FoundTable> table = findTable(LabelColumn::Any);
    if (areClassFolders(*plain) &&
        (!table || (table->images.areLabelsGuessed && !groupsAsFolders(table->images)))) {
        const std::optional side = findTable(LabelColumn::OnlyByName);
        return side ? withSideTable(*plain, folder, *side) : plain;
    }
    if (!table && plain->info().labelNames.empty())
        table = labelTableAbove(folder, progress);
    if (!table && plain->info().labelNames.empty())
        refuseUnreadableLabels(folder, listing.files, progress);
    return table ? withTable(info, plain, std::move(*table), progress) : plain;
}

} // namespace

void refuseSeveralSets(const fs::path &path, Progress &progress)
{
    std::vector<std::string> paths;
    for (const NamedPath &set : findSplits(path, progress))
        paths.push_back(set.path);
    if (!paths.empty())
        throw severalSetsError(path, paths);
}

std::shared_ptr<const Dataset> openFolder(const fs::path &folder, Progress &progress)
{
    return openLevel({folder}, folder, 0, progress);
}

} // namespace latentlens::data
