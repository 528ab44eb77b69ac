#include "core/data/readers/ArraySet.h"
#include "core/data/readers/Reader.h"
#include "core/data/tables/SiblingLabels.h"

namespace latentlens::data {
namespace fs = std::filesystem;
namespace {

std::shared_ptr<const Dataset> openNpy(const fs::path &file, const std::string &, Progress &progress)
{
    DatasetInfo info{file, "NumPy array"};
    SetArrays arrays{.samples = readSamples(*openStream(file), progress),
                     .labelsFile = findSibling(file, Role::Labels)};
    if (const fs::path predictions = findSibling(file, Role::Predictions);
        arrays.samples.rank() == 2 && extensionOf(predictions.string()) == "npy")
        arrays.predictions = readArray(predictions, progress);
    return makeArraySet(std::move(info), arrays, progress);
}

} // namespace

Reader npyReader()
{
    return {".npy", isNpy, openNpy};
}

} // namespace latentlens::data
