#include "core/data/arrays/ArrayFormats.h"

#include "core/base/Text.h"
#include "core/data/arrays/ArraySet.h"
#include "core/data/arrays/ZipArchive.h"
#include "core/data/common/Refusals.h"
#include "core/data/folders/Listing.h"
#include "core/data/tables/SiblingLabels.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens::data {
namespace fs = std::filesystem;
namespace {

/// What is left of an IDX file's name without the words that tell images from labels.
std::string idxFamily(std::string_view name)
{
    std::string family;
    bool afterIdx = false;
    for (const std::string &word : wordsOf(name)) {
        if (!afterIdx &&
            !isOneOf(word, "images image imgs img x data labels label lbls lbl y idx ubyte int gz"))
            family += word + ' ';
        afterIdx = word == "idx";
    }
    return family;
}

fs::path idxLabelsBeside(const fs::path &images)
{
    const std::string family = idxFamily(images.filename().string());
    // Some archivers unpack each file into a folder of the same name.
    const bool wrapped = idxFamily(folderOf(images).filename().string()) == family;
    for (const fs::path &folder : {folderOf(images), folderOf(folderOf(images))}) {
        for (const fs::path &file : filesIn(folder, wrapped ? 1 : 0)) {
            const std::string name = file.filename();
            if (partsOf(name).role == Role::Labels && idxFamily(name) == family)
                return file;
        }
        if (!wrapped)
            break;
    }
    return {};
}

bool isSamples(Role role)
{
    return role == Role::Images || role == Role::Vectors || role == Role::Samples;
}

/// The arrays of an .npz archive, by what their names say.
class NpzContents
{
public:
    NpzContents(const fs::path &file, std::optional<Split> split)
        : m_file(file)
        , m_archive(file)
    {
        for (const std::string &entry : m_archive.names()) {
            if (entry.ends_with(".npy") && (!split || splitIn(entry).value_or(*split) == split))
                m_names.push_back(entry.substr(0, entry.size() - 4));
        }
        if (m_names.empty())
            throw inputError(
                file, "This zip archive holds no NumPy arrays.",
                "If it holds images, unpack it and give the folder. If it is a model, give it as that.");
    }

    std::string samplesName() const
    {
        if (has("latents"))
            return "latents";
        if (has("arr_0") && m_names.size() <= 2)
            return "arr_0";
        std::vector<std::string> named =
            where([](const std::string &name) { return isSamples(partsOf(name).role); });
        if (named.size() != 1)
            named = where([&](const std::string &name) {
                const Role role = partsOf(name).role;
                return (named.empty() ? role == Role::Unknown : isSamples(role)) && rankOf(name) > 1;
            });
        if (named.size() != 1)
            throw unclear("samples", "latents or images");
        return named.front();
    }

    /// The one array of that role, or nothing.
    std::optional<std::string> companion(Role role, const std::string &usualName) const
    {
        if (has(usualName))
            return usualName;
        std::vector<std::string> named =
            where([&](const std::string &name) { return partsOf(name).role == role; });
        std::erase_if(named, [](const std::string &name) { return lowerCase(name).contains("meta"); });
        if (named.size() > 1)
            throw unclear(usualName, usualName);
        return named.empty() ? std::nullopt : std::optional(named.front());
    }

    /// np.savez(file, x, y) names its arrays by position.
    std::optional<std::string> labelsName(const std::string &samples) const
    {
        if (std::optional<std::string> name = companion(Role::Labels, "labels"))
            return name;
        if (samples == "arr_0" && has("arr_1"))
            return "arr_1";
        return std::nullopt;
    }

    std::unique_ptr<ByteStream> open(const std::string &name) const { return m_archive.open(name + ".npy"); }

    std::optional<Array> read(const std::optional<std::string> &name, Progress &progress) const
    {
        if (!name)
            return std::nullopt;
        const std::unique_ptr<ByteStream> stream = open(*name);
        return readArrayBody(readArrayHeader(*stream), *stream, progress);
    }

    const std::vector<std::string> &names() const { return m_names; }

private:
    bool has(const std::string &name) const { return std::ranges::contains(m_names, name); }
    int rankOf(const std::string &name) const { return readArrayHeader(*open(name)).rank(); }

    std::vector<std::string> where(const std::function<bool(const std::string &)> &wanted) const
    {
        std::vector<std::string> names;
        std::ranges::copy_if(m_names, std::back_inserter(names), wanted);
        return names;
    }

    Error unclear(std::string_view what, std::string_view usualName) const
    {
        return inputError(m_file,
                          fmt::format("It is not clear which of its arrays holds the {}: {}.", what,
                                      excerpt(join(m_names, ", "))),
                          fmt::format("Save just one such array, named {}.", usualName));
    }

    fs::path m_file;
    ZipArchive m_archive;
    std::vector<std::string> m_names;
};

} // namespace

std::shared_ptr<const Dataset> openIdx(const fs::path &file, Progress &progress)
{
    const std::unique_ptr<ByteStream> stream = openStream(file);
    DatasetInfo info{file, stream->compressed() ? "IDX (gzip)" : "IDX"};
    SetArrays arrays{readSamples(*stream, progress)};
    if (const fs::path labels = idxLabelsBeside(file); !labels.empty())
        arrays.labels = readArray(labels, progress);
    else
        info.findings.push_back(
            {Finding::Severity::Warning, "labels-not-found",
             fmt::format("No labels file lies beside {}. It should have the same name, with "
                         "\"labels\" in place of \"images\".",
                         file.filename().string())});
    return makeArraySet(std::move(info), arrays, progress);
}

std::shared_ptr<const Dataset> openNpy(const fs::path &file, Progress &progress)
{
    DatasetInfo info{file, "NumPy array"};
    SetArrays arrays{.samples = readSamples(*openStream(file), progress),
                     .labelsFile = findSibling(file, Role::Labels)};
    if (const fs::path predictions = findSibling(file, Role::Predictions);
        arrays.samples.rank() == 2 && extensionOf(predictions.string()) == "npy")
        arrays.predictions = readArray(predictions, progress);
    return makeArraySet(std::move(info), arrays, progress);
}

std::shared_ptr<const Dataset> openNpz(const fs::path &file, std::optional<Split> split, Progress &progress)
{
    const NpzContents contents(file, split);
    const std::string samples = contents.samplesName();
    const std::optional<std::string> labels = contents.labelsName(samples);
    const SetArrays arrays{readSamples(*contents.open(samples), progress), contents.read(labels, progress),
                           contents.read(contents.companion(Role::Predictions, "predictions"), progress),
                           contents.read(contents.companion(Role::ClassNames, "class_names"), progress)};
    DatasetInfo info{split ? file / splitName(*split) : file, "NumPy archive"};
    if (!labels && contents.names().size() > 1)
        info.findings.push_back(
            {Finding::Severity::Warning, "labels-not-found",
             fmt::format("None of the arrays {} is named labels.", excerpt(join(contents.names(), ", ")))});
    return makeArraySet(std::move(info), arrays, progress);
}

std::vector<Split> splitsInNpz(const fs::path &file)
{
    const std::vector<std::string> names = ZipArchive(file).names();
    std::vector<Split> splits;
    std::ranges::copy_if(allSplits, std::back_inserter(splits), [&](Split split) {
        return std::ranges::any_of(names, [&](const std::string &name) {
            return name.ends_with(".npy") && isSamples(partsOf(name).role) && splitIn(name) == split;
        });
    });
    return splits;
}

} // namespace latentlens::data
