#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace latentlens::history {

class Sources;

enum class Outcome {
    Killed,
    TimedOut, ///< Counts as killed, but its run was cut short, so its killers are not all known.
    Survived, ///< Also when no test covers it.
    Unusable, ///< It did not compile or run, or was ignored. It is followed, but is in no score.
};

/// One mutant in one report.
struct Mutation
{
    int file = 0;
    int line = 0; ///< From 1. 0 for a network.
    int lastLine = 0;
    int column = 0; ///< 0 if the report has none.
    std::string operatorName;
    std::string change;   ///< As the report words it.
    std::string identity; ///< What stays the same in the next version.
    std::string method;   ///< With its descriptor, where the report names them.
    std::string descriptor;
    Outcome outcome = Outcome::Survived;
    std::vector<int> killers; ///< Sorted. The numbers mean something only within a version.

    bool isKilled() const { return outcome == Outcome::Killed || outcome == Outcome::TimedOut; }
};

struct SourceFile
{
    std::string name; ///< As the report knows it.
    std::string path; ///< Where it was found among the sources.
    std::string text;
    int begin = 0; ///< Its mutants are [begin, end) of the version's.
    int end = 0;
};

struct Version
{
    enum class Format { Pit, Stryker, Network };

    std::string name;
    std::filesystem::path report;
    std::string hash; ///< Of the report and its sources.
    Format format = Format::Stryker;
    std::string tool; ///< With its version, where the report says.
    bool hasFullMatrix = false;
    std::vector<SourceFile> files;
    /// By file, and among those of one line in the order of the code.
    std::vector<Mutation> mutants;
    int leftOut = 0;                  ///< Mutants that have no line.
    bool hasSources = false;          ///< Whether its files have their texts.
    std::shared_ptr<Sources> sources; ///< Null if the report brought its own, or has none.

    std::span<const Mutation> mutantsOf(const SourceFile &file) const
    {
        return std::span(mutants).subspan(file.begin, file.end - file.begin);
    }
};

} // namespace latentlens::history
