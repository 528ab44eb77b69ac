#include "core/store/TableFiles.h"

#include "core/base/Error.h"
#include "core/data/ArrayFiles.h"

#include <algorithm>

namespace latentlens {
namespace fs = std::filesystem;
namespace {

/// The places in summary.npy. It says which of the optional files must be there.
enum Summary {
    VectorsAreLogits,
    HasSeparateLogits,
    KeysAreText,
    TurnedImages,
    HasIds,
    IdsAreText,
    SummarySize
};

template <typename T>
void writeVector(const fs::path &file, std::span<const T> values)
{
    writeNpy(file, arrayView(values));
}

void writeKeys(const fs::path &file, const SampleKeys &keys)
{
    writeNpy(file, keys.text().empty() ? arrayView(keys.numbers()) : arrayView(keys.text()));
}

SampleKeys readKeys(const fs::path &file, bool areText)
{
    return areText ? SampleKeys(readNpyVector<std::uint8_t>(file))
                   : SampleKeys(readNpyVector<std::int32_t>(file));
}

/// Paths and reasons take turns, each ended by a zero byte, since a path need not be valid text.
std::vector<std::uint8_t> packSkipped(const std::vector<SkippedSample> &skipped)
{
    std::vector<std::uint8_t> bytes;
    for (const SkippedSample &sample : skipped) {
        for (const char *text : {sample.path.c_str(), sample.reason.c_str()}) {
            bytes.append_range(std::string_view(text));
            bytes.push_back(0);
        }
    }
    return bytes;
}

bool isConsistent(const LatentTable &table, int classCount)
{
    const std::size_t rows = table.size();
    const auto isClass = [&](int value) { return value >= noClass && value < classCount; };
    const auto fits = [&](std::size_t size) { return size == 0 || size == rows; };
    return table.keys.size() == rows && table.labels.size() == rows && fits(table.predictions.size()) &&
           fits(table.ids.size()) && fits(table.pixelHashes.size()) && fits(table.separateLogits.rows()) &&
           (table.logits().rows() == 0 || table.logits().cols() == classCount) &&
           std::ranges::all_of(table.labels, isClass) && std::ranges::all_of(table.predictions, isClass);
}

LatentTable readFiles(const fs::path &folder)
{
    std::vector summary = readNpyVector<std::int64_t>(folder / "summary.npy");
    summary.resize(SummarySize);
    LatentTable table{.vectors = readNpyMatrix(folder / "latents.npy"),
                      .vectorsAreLogits = summary[VectorsAreLogits] != 0,
                      .keys = readKeys(folder / "keys.npy", summary[KeysAreText] != 0),
                      .labels = readNpyVector<std::int32_t>(folder / "labels.npy"),
                      .predictions = readNpyVector<std::int32_t>(folder / "predictions.npy"),
                      .pixelHashes = readNpyVector<std::uint64_t>(folder / "pixel_hashes.npy"),
                      .turnedImages = summary[TurnedImages]};
    if (summary[HasSeparateLogits])
        table.separateLogits = readNpyMatrix(folder / "logits.npy");
    if (summary[HasIds])
        table.ids = readKeys(folder / "ids.npy", summary[IdsAreText] != 0);
    const SampleKeys skipped(readNpyVector<std::uint8_t>(folder / "skipped.npy"));
    for (std::size_t i = 0; i + 1 < skipped.size(); i += 2)
        table.skipped.push_back({skipped[i], skipped[i + 1]});
    return table;
}

} // namespace

void writeTable(const fs::path &folder, const LatentTable &table)
{
    const std::array<std::int64_t, SummarySize> summary{
        table.vectorsAreLogits,     table.separateLogits.rows() > 0,
        !table.keys.text().empty(), table.turnedImages,
        table.ids.size() > 0,       !table.ids.text().empty()};
    writeVector<std::int64_t>(folder / "summary.npy", summary);
    writeNpy(folder / "latents.npy", arrayView(table.vectors));
    if (summary[HasSeparateLogits])
        writeNpy(folder / "logits.npy", arrayView(table.separateLogits));
    writeKeys(folder / "keys.npy", table.keys);
    if (summary[HasIds])
        writeKeys(folder / "ids.npy", table.ids);
    writeVector<std::int32_t>(folder / "labels.npy", table.labels);
    writeVector<std::int32_t>(folder / "predictions.npy", table.predictions);
    writeVector<std::uint64_t>(folder / "pixel_hashes.npy", table.pixelHashes);
    writeVector<std::uint8_t>(folder / "skipped.npy", packSkipped(table.skipped));
}

LatentTable readTable(const fs::path &folder, int classCount)
{
    const std::string remedy =
        "Restore the project from a copy, or run analyze on it again with its training set.";
    LatentTable table;
    try {
        table = readFiles(folder);
    } catch (const Error &error) {
        throw Error(Error::Kind::Storage, error.file(), "A stored result is damaged. " + error.cause(),
                    remedy);
    }
    if (!isConsistent(table, classCount))
        throw Error(Error::Kind::Storage, folder, "The files of a stored result do not fit together.",
                    remedy);
    return table;
}

} // namespace latentlens
