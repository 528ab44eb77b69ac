#include "core/data/common/TextFile.h"
#include "core/data/readers/Reader.h"
#include "core/data/tables/OpenTable.h"

namespace latentlens::data {

Reader tableReader()
{
    namespace fs = std::filesystem;
    return {"a CSV or TSV table",
            [](std::string_view head) { return looksLikeText(head) || looksLikeSpoiltText(head); },
            [](const fs::path &file, const std::string &set, Progress &progress) {
                refuseLookalikes(file);
                return openTable(file, set, progress);
            },
            setsInTable,
            [](const fs::path &file) {
                return isOneOf(extensionOf(file.string()), "csv tsv txt") && isVectorTable(file);
            }};
}

} // namespace latentlens::data
