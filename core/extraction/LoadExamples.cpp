#include "core/extraction/LoadExamples.h"

#include "core/base/Parallel.h"
#include "core/base/System.h"
#include "core/base/Text.h"
#include "core/data/Preprocess.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

namespace latentlens {
namespace {

/// Splitting a set, or putting a fault into it, copies it once.
void requireMemory(int count, ImageShape shape)
{
    const double needed = double(count) * double(shape.values()) * sizeof(float);
    const double memory = physicalMemoryBytes();
    if (2.5 * needed > memory)
        throw Error(Error::Kind::Limit, {},
                    fmt::format("{} of {} x {} pixels take {:.1f} GB, and training may fill only 40% of this "
                                "machine's {:.0f} GB with them.",
                                counted(count, "image"), shape.width, shape.height, needed / 1e9,
                                memory / 1e9),
                    "Use fewer or smaller images.");
}

} // namespace

Examples loadImages(int count, const std::function<DecodedImage(int)> &image,
                    const Preprocessing &preprocessing, Progress &progress,
                    std::vector<std::pair<int, std::string>> *unreadable)
{
    const ImageShape shape = preprocessing.shape;
    requireMemory(count, shape);
    Examples examples{shape, std::vector<float>(std::size_t(count) * shape.values())};
    std::vector<std::string> reasons(unreadable ? count : 0);
    std::atomic<std::int64_t> done = 0;
    parallelFor(count, 64, [&](std::int64_t begin, std::int64_t end) {
        progress.step("Reading images", done += end - begin, count);
        for (int row = int(begin); row < end; ++row) {
            try {
                normaliseImage(fitImage(image(row), preprocessing), preprocessing, examples.image(row));
            } catch (const Error &error) {
                if (!unreadable || (error.kind() != Error::Kind::Input && error.kind() != Error::Kind::Limit))
                    throw;
                reasons[row] = error.cause();
            }
        }
    });
    if (!unreadable)
        return examples;
    int kept = 0;
    for (int row = 0; row < count; ++row) {
        if (!reasons[row].empty())
            unreadable->emplace_back(row, reasons[row]);
        else if (kept++ != row)
            std::ranges::copy(examples.image(row), examples.image(kept - 1).begin());
    }
    examples.images.resize(std::size_t(kept) * shape.values());
    return examples;
}

Examples loadExamples(const TableImages &images, const SampleTable &table, const Preprocessing &preprocessing,
                      Progress &progress)
{
    std::vector<int> rows;
    for (int row = 0; row < table.size(); ++row) {
        if (table.labels[row] != noClass)
            rows.push_back(row);
    }
    Examples examples = loadImages(
        int(rows.size()), [&](int index) { return images.image(rows[index]); }, preprocessing, progress);
    for (const int row : rows)
        examples.labels.push_back(table.labels[row]);
    return examples;
}

} // namespace latentlens
