#include "core/data/Reinterpret.h"

#include "core/base/Text.h"
#include "core/data/common/Labels.h"
#include "core/data/common/Names.h"

#include <opencv2/core.hpp>

#include <set>

namespace latentlens {
using namespace data;
namespace {

class ReinterpretedImages : public LabelledSet<ImageDataset>
{
public:
    using Read = std::function<DecodedImage(std::int64_t)>;

    ReinterpretedImages(std::shared_ptr<const Dataset> source, DatasetInfo info, std::vector<int> labels,
                        Read read)
        : LabelledSet(std::move(info), std::move(labels))
        , m_source(std::move(source))
        , m_read(std::move(read))
    {
    }

    std::string key(std::int64_t sample) const override { return m_source->key(sample); }
    std::string contentHash(Progress &progress) const override { return m_source->contentHash(progress); }
    DecodedImage image(std::int64_t sample) const override { return m_read(sample); }

    std::filesystem::path file(std::int64_t sample) const override
    {
        const auto *images = dynamic_cast<const ImageDataset *>(m_source.get());
        return images ? images->file(sample) : std::filesystem::path();
    }

private:
    std::shared_ptr<const Dataset> m_source;
    Read m_read;
};

std::string folderOfKey(const std::string &key)
{
    return std::filesystem::path(key).parent_path().filename();
}

/// What stands before the number that ends its name. Empty unless that has a letter: 3_17.png may be a frame.
std::string startOfName(const std::string &key)
{
    const std::string stem = std::filesystem::path(key).stem();
    const std::size_t end = stem.find_last_not_of("0123456789 ._-()") + 1;
    const bool isCameras =
        isOneOf(lowerCase(stem.substr(0, end)), "img image dsc dscn dscf pxl photo frame screenshot");
    // As in A-_12.
    const bool endsInSign = stem.compare(end, 1, "-") == 0 && stem.find_first_of("_. ", end) == end + 1;
    return isCameras || stem.find_first_of("0123456789", end) == std::string::npos
               ? ""
               : stem.substr(0, end + (endsInSign ? 1 : 0));
}

/// One name for each sample, or nothing unless all are classes.
std::vector<std::string> namesBy(std::string (*rule)(const std::string &), const Dataset &set,
                                 std::span<const std::string> classes)
{
    std::map<std::vector<std::string>, std::string> classOfWords;
    for (const std::string &name : classes) {
        // A+ and A- have the same words.
        if (const auto [entry, isNew] = classOfWords.emplace(wordsOf(name), name); !isNew)
            entry->second.clear();
    }
    const std::set exact(classes.begin(), classes.end());
    std::vector<std::string> names;
    for (std::int64_t sample = 0; sample < set.size(); ++sample) {
        const std::string name = rule(set.key(sample));
        names.push_back(classes.empty() || exact.contains(name) ? name : classOfWords[wordsOf(name)]);
        if (name.empty() || names.back().empty())
            return {};
    }
    const std::size_t distinct = std::set(names.begin(), names.end()).size();
    return !classes.empty() || (distinct > 1 && 2 * distinct <= names.size()) ? names
                                                                              : std::vector<std::string>();
}

std::shared_ptr<const Dataset> relabelled(const std::shared_ptr<const Dataset> &set,
                                          std::span<const std::string> names, const std::string &note)
{
    DatasetInfo info = set->info();
    info.labelNames.clear();
    info.missingMarks.clear();
    std::erase_if(info.findings, [](const Finding &finding) {
        return isOneOf(finding.code, "no-labels missing-labels similar-labels");
    });
    info.findings.push_back({Finding::Severity::Note, "labels-from", note});
    LabelCollector collector(info.path);
    std::vector<int> labels(names.size());
    std::ranges::transform(names, labels.begin(), [&](const std::string &name) {
        return name.empty() ? noClass : collector.addName(name);
    });
    collector.finish(info, labels);
    const auto *images = dynamic_cast<const ImageDataset *>(set.get());
    return std::make_shared<ReinterpretedImages>(
        set, std::move(info), std::move(labels),
        [images](std::int64_t sample) { return images->image(sample); });
}

} // namespace

std::shared_ptr<const Dataset> withRowsAsImages(std::shared_ptr<const Dataset> set)
{
    constexpr int smallestSide = 8;
    const auto *rows = dynamic_cast<const VectorDataset *>(set.get());
    if (!rows)
        return set;
    const auto values = rows->vectors().array();
    const int side = int(std::lround(std::sqrt(values.cols())));
    if (side < smallestSide || side * side != values.cols() ||
        !(values >= 0 && values <= 255 && values == values.floor()).all() || values.maxCoeff() < 32)
        return set;
    DatasetInfo info = set->info();
    info.imageShape = {1, side, side};
    info.columnNames.clear();
    info.findings.push_back({Finding::Severity::Note, "rows-as-images",
                             "Each row is read as the pixels of a square grey image, line by line."});
    std::vector<int> labels(set->size());
    for (std::int64_t sample = 0; int &label : labels)
        label = set->label(sample++);
    return std::make_shared<ReinterpretedImages>(
        set, std::move(info), std::move(labels), [rows, side](std::int64_t sample) {
            cv::Mat pixels(side, side, CV_8U);
            std::ranges::transform(rows->vectors().row(sample), pixels.data,
                                   [](float value) { return uchar(value); });
            return DecodedImage{pixels};
        });
}

std::shared_ptr<const Dataset> withImpliedLabels(std::shared_ptr<const Dataset> set,
                                                 std::span<const std::string> classes, bool needsLabels)
{
    if (!dynamic_cast<const ImageDataset *>(set.get()) || (classes.empty() && !needsLabels))
        return set;
    const DatasetInfo &info = set->info();
    const auto isClass = [&](const auto &mark) { return std::ranges::contains(classes, mark.second); };
    if (!info.labelsAreIndices && std::ranges::any_of(info.missingMarks, isClass)) {
        std::vector<std::string> names(set->size());
        for (std::int64_t sample = 0; sample < set->size(); ++sample)
            names[sample] = set->label(sample) == noClass ? "" : info.labelNames[set->label(sample)];
        for (const auto &mark : info.missingMarks)
            names[mark.first] = isClass(mark) ? mark.second : "";
        return relabelled(set, names, "A cell such as NA is a label here, since a class has that name.");
    }
    if (!info.labelNames.empty())
        return set;
    if (const std::vector names = namesBy(folderOfKey, *set, classes); !names.empty())
        return relabelled(set, names, "The labels are the folders that the images lie in.");
    if (const std::vector names = namesBy(startOfName, *set, classes); !names.empty())
        return relabelled(set, names, "The labels are taken from the start of each file's name.");
    return set;
}

} // namespace latentlens
