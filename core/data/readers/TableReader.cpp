#include "core/data/common/TextFile.h"
#include "core/data/readers/Reader.h"
#include "core/data/tables/OpenTable.h"

namespace latentlens::data {

Reader tableReader()
{
    namespace fs = std::filesystem;
    return {"a table in CSV, TSV, JSON or XML",
            [](std::string_view head) { return looksLikeText(head) || looksLikeSpoiltText(head); },
            [](const fs::path &file, const std::string &set, Progress &progress) {
                refuseLookalikes(file);
                return openTable(file, set, progress);
            },
            setsInTable,
            [](const fs::path &file) {
                return isOneOf(extensionOf(file.string()), "csv tsv txt jsonl") && isVectorTable(file);
            }};
}

} // namespace latentlens::data
