#pragma once

#include "core/base/Error.h"
#include "core/base/Progress.h"
#include "plugins/history/reports/Version.h"

#include <span>
#include <unordered_map>

namespace latentlens::history {

/// These two leave the sources that the report lacks empty.
Version parsePit(const std::filesystem::path &file, const std::string &text);
Version parseStryker(const std::filesystem::path &file, const std::string &text);

/// The tests are the inputs of the named sets, or of all but training.
Version readNetworks(const std::filesystem::path &project, std::span<const std::string> sets,
                     Progress &progress);

inline Error badReport(const std::filesystem::path &file, const std::string &cause)
{
    return {Error::Kind::Input, file, cause,
            "Give a whole mutations.xml from PIT or mutation.json from Stryker, or a LatentLens project."};
}

class TestNumbers
{
public:
    void addKiller(Mutation &mutant, const std::string &test)
    {
        mutant.killers.push_back(m_numbers.try_emplace(test, int(m_numbers.size())).first->second);
    }

private:
    std::unordered_map<std::string, int> m_numbers;
};

} // namespace latentlens::history
