#include "core/base/Text.h"
#include "core/data/OpenDataset.h"
#include "core/data/common/Refusals.h"
#include "core/data/tables/TextFile.h"

namespace latentlens {

std::vector<std::string> readClassNames(const std::filesystem::path &file)
{
    std::vector<std::string> names;
    for (const std::string &line : split(readText(file), '\n')) {
        if (!trimmed(line).empty())
            names.emplace_back(trimmed(line));
    }
    if (names.empty())
        throw inputError(file, "It names no classes.",
                         "Write one name a line, in the order of the model's outputs.");
    checkClassCount(file, std::ssize(names));
    return names;
}

} // namespace latentlens
