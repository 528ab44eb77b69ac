#include "core/base/Text.h"
#include "core/data/arrays/LabelArrays.h"
#include "core/data/arrays/ZipArchive.h"
#include "core/data/common/Names.h"
#include "core/data/common/Refusals.h"
#include "core/data/readers/ArraySet.h"
#include "core/data/readers/Reader.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens::data {
namespace fs = std::filesystem;
namespace {

/// Of an array of metadata, as export writes them.
constexpr std::string_view columnPrefix = "column_";

bool isSamples(Role role)
{
    return role == Role::Images || role == Role::Vectors || role == Role::Samples;
}

bool namesIds(const std::string &name)
{
    return partsOf(name).role < Role::Labels &&
           std::ranges::any_of(
               wordsOf(name),
               [](const std::string &word) {
                   return isOneOf(word, "id ids file files filename filenames path paths");
               });
}

/// Each array's name with its set, which is empty if it serves all. Words other than a split's name a set
/// where both samples and labels carry them, as x_holdout and y_holdout do.
std::vector<std::pair<std::string, std::string>> setsOfArrays(const ZipArchive &archive)
{
    const auto wordsBeyondRole = [](const std::string &name) {
        return join(wordsOf(partsOf(name).rest), "_");
    };
    std::vector<std::pair<std::string, std::string>> arrays;
    std::set<std::string, std::less<>> ofSamples;
    std::set<std::string, std::less<>> ofLabels;
    for (const std::string &entry : archive.names()) {
        if (!entry.ends_with(".npy") || entry.starts_with(columnPrefix))
            continue;
        const std::string &name = arrays.emplace_back(entry.substr(0, entry.size() - 4), "").first;
        if (const Role role = partsOf(name).role; isSamples(role) || role == Role::Labels)
            (role == Role::Labels ? ofLabels : ofSamples).insert(wordsBeyondRole(name));
    }
    std::erase_if(ofSamples,
                  [&](const std::string &words) { return words.empty() || !ofLabels.contains(words); });
    const auto sets = setsOfWords(ofSamples);
    for (auto &[name, set] : arrays) {
        if (const auto found = sets.find(wordsBeyondRole(name)); found != sets.end())
            set = found->second;
        else if (const std::optional<Split> split = splitIn(name))
            set = splitName(*split);
    }
    return arrays;
}

/// The arrays of an .npz archive, by what their names say.
class NpzContents
{
public:
    NpzContents(const fs::path &file, const std::string &wanted)
        : m_file(file)
        , m_archive(file)
    {
        for (const auto &[name, set] : setsOfArrays(m_archive)) {
            if (wanted.empty() || set.empty() || set == wanted)
                m_names.push_back(name);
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
        if (named.size() == 2)
            std::erase(named, "logits");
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

    /// An array such as ids or paths with one entry for each sample. The set does not depend on it, so one
    /// that cannot be read, as a pickled one, is passed over.
    std::optional<Array> ids(std::int64_t samples, Progress &progress) const
    {
        for (const std::string &name : m_names) {
            try {
                if (namesIds(name) && readArrayHeader(*open(name)).shape == std::vector{samples})
                    return read(name, progress);
            } catch (const Error &error) {
                if (error.kind() != Error::Kind::Input)
                    throw;
            }
        }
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

    std::vector<SampleColumn> metadata(std::int64_t samples, Progress &progress) const
    {
        std::vector<SampleColumn> columns;
        for (const std::string &entry : m_archive.names()) {
            if (!entry.starts_with(columnPrefix) || !entry.ends_with(".npy"))
                continue;
            const std::string name = entry.substr(0, entry.size() - 4);
            if (const ArrayHeader header = readArrayHeader(*open(name)); header.shape == std::vector{samples})
                columns.push_back(SampleColumn::ofTexts(name.substr(columnPrefix.size()),
                                                        readTexts(*read(name, progress), progress)));
        }
        return columns;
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

std::vector<std::string> setsInNpz(const fs::path &file)
{
    std::vector<std::string> sets;
    for (const auto &[name, set] : setsOfArrays(ZipArchive(file))) {
        if (isSamples(partsOf(name).role) && !set.empty() && !std::ranges::contains(sets, set))
            sets.push_back(set);
    }
    std::ranges::sort(sets, setNameLess);
    return sets;
}

std::shared_ptr<const Dataset> openNpz(const fs::path &file, const std::string &set, Progress &progress)
{
    if (std::vector sets = setsInNpz(file); set.empty() && sets.size() > 1) {
        for (std::string &name : sets)
            name = file / name;
        throw severalSetsError(file, sets);
    }
    const NpzContents contents(file, set);
    const std::string samples = contents.samplesName();
    const std::optional<std::string> labels = contents.labelsName(samples);
    SetArrays arrays{readSamples(*contents.open(samples), progress), contents.read(labels, progress),
                     contents.read(contents.companion(Role::Predictions, "predictions"), progress),
                     contents.read(contents.companion(Role::ClassNames, "class_names"), progress)};
    arrays.ids = contents.ids(arrays.samples.rows(), progress);
    const bool hasScores = samples != "logits" && arrays.samples.rank() == 2 &&
                           std::ranges::contains(contents.names(), "logits");
    if (hasScores)
        (arrays.predictions ? arrays.scores : arrays.predictions) = contents.read("logits", progress);
    DatasetInfo info{set.empty() ? file : file / set, "NumPy archive"};
    info.metadata = contents.metadata(arrays.samples.rows(), progress);
    for (const std::string &name : contents.names()) {
        if (name != samples && !(hasScores && name == "logits") && isSamples(partsOf(name).role) &&
            !namesIds(name))
            info.findings.push_back(
                {Finding::Severity::Note, "unused-array",
                 fmt::format("The samples are the array {}, and not {}.", excerpt(samples), excerpt(name))});
    }
    if (!labels && contents.names().size() > 1)
        info.findings.push_back(
            {Finding::Severity::Warning, "labels-not-found",
             fmt::format("None of the arrays {} is named labels.", excerpt(join(contents.names(), ", ")))});
    return makeArraySet(std::move(info), arrays, progress);
}

} // namespace

Reader npzReader()
{
    return {".npz", isZip, openNpz, setsInNpz,
            [](const fs::path &file) { return extensionOf(file.string()) == "npz"; }};
}

} // namespace latentlens::data
