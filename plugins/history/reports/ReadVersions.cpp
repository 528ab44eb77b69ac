#include "plugins/history/reports/ReadVersions.h"

#include "core/base/Hash.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/data/common/TextFile.h"
#include "core/store/Project.h"
#include "plugins/history/reports/Formats.h"
#include "plugins/history/reports/Sources.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <set>

namespace latentlens::history {
namespace fs = std::filesystem;
namespace {

void checkCounts(const Inputs &inputs)
{
    const auto checkCount = [&](std::size_t count, const char *flag) {
        if (count != inputs.reports.size())
            throw Error(Error::Kind::Usage, {},
                        fmt::format("There are {}, but {} is given {}.",
                                    counted(std::ssize(inputs.reports), "report"), flag,
                                    counted(std::int64_t(count), "time")),
                        "Give it once for each report, in the same order.");
    };
    if (inputs.repository.empty() ? !inputs.revisions.empty() : !inputs.sourceFolders.empty())
        throw Error(Error::Kind::Usage, {}, "The sources come from folders or from a repository.",
                    "Give --sources alone, or --repository with --revision.");
    if (inputs.ignoresSources && !(inputs.repository.empty() && inputs.sourceFolders.empty()))
        throw Error(Error::Kind::Usage, {}, "Sources are given together with --no-sources.",
                    "Give one or the other.");
    if (!inputs.repository.empty())
        checkCount(inputs.revisions.size(), "--revision");
    if (!inputs.sourceFolders.empty())
        checkCount(inputs.sourceFolders.size(), "--sources");
}

fs::path reportIn(const fs::path &path)
{
    if (!fs::is_directory(path))
        return path;
    for (const char *name :
         {"mutations.xml", "target/pit-reports/mutations.xml", "build/reports/pitest/mutations.xml",
          "mutation.json", "reports/mutation/mutation.json", "mutation-report.json"}) {
        if (fs::exists(path / name))
            return path / name;
    }
    // PIT can write each run into a folder named after its time.
    std::vector<fs::path> dated;
    std::error_code ignored;
    for (const char *folder : {"target/pit-reports", "build/reports/pitest"}) {
        for (const fs::directory_entry &run : fs::directory_iterator(path / folder, ignored)) {
            if (fs::exists(run.path() / "mutations.xml", ignored))
                dated.push_back(run.path() / "mutations.xml");
        }
    }
    if (dated.size() == 1)
        return dated.front();
    if (!dated.empty())
        throw Error(Error::Kind::Input, path, fmt::format("It holds {} reports.", dated.size()),
                    fmt::format("Give one, such as {}.", std::ranges::max(dated).string()));
    throw badReport(path, "The folder is no project and holds no report.");
}

/// Maven and Gradle write the report below the project, beside its sources.
fs::path folderAround(const fs::path &report)
{
    std::string folder = fs::absolute(report).lexically_normal().parent_path();
    for (const char *reports : {"/target/pit-reports", "/build/reports/pitest"}) {
        if (const auto at = folder.rfind(reports); at != std::string::npos)
            return folder.substr(0, at + 1);
    }
    return folder;
}

Error misfit(const Version &version, const std::string &cause)
{
    return {Error::Kind::Input, version.report, cause,
            "Give the sources that this report was made from, with --sources or with --repository and "
            "--revision." +
                std::string(version.format == Version::Format::Pit
                                ? " --no-sources goes by the reports alone."
                                : "")};
}

void findSource(const Version &version, SourceFile &file)
{
    const Sources &sources = *version.sources;
    const std::vector<std::string> paths = sources.candidates(file.name);
    if (paths.empty())
        throw misfit(version, fmt::format("Its file {} is not in {}.", file.name, sources.place()));
    const std::string text = data::decodeText(sources.read(paths.front()));
    for (const std::string &other : std::span(paths).subspan(1)) {
        if (data::decodeText(sources.read(other)) != text)
            throw misfit(version, fmt::format("Its file {} may be {} or {} in {}.", file.name, paths.front(),
                                              other, sources.place()));
    }
    if (!file.text.empty() && trimmed(file.text) != trimmed(text))
        throw misfit(version,
                     fmt::format("Its copy of {} differs from that in {}.", file.name, sources.place()));
    file.path = paths.front();
    file.text = text;
}

void checkFit(const Version &version, const SourceFile &file)
{
    const std::vector<std::string> lines = split(file.text, '\n');
    const auto count = std::ssize(lines) - (file.text.ends_with('\n') ? 1 : 0);
    for (int index = file.begin; index < file.end; ++index) {
        const Mutation &mutant = version.mutants[index];
        // A span may end just after the last line end.
        if (mutant.line > count || mutant.lastLine > count + 1)
            throw misfit(version, fmt::format("It has a mutant on line {} of {}, which has {}.",
                                              mutant.lastLine, file.path, counted(count, "line")));
        if (trimmed(lines[mutant.line - 1]).empty())
            throw misfit(version, fmt::format("It has a mutant on line {} of {}, which is blank.",
                                              mutant.line, file.path));
    }
}

Version readReport(const fs::path &file)
{
    const std::string text = data::readText(file);
    const std::string_view start = trimmed(text);
    if (!start.starts_with('<') && !start.starts_with('{'))
        throw badReport(file,
                        start.empty() ? "It is empty." : "It starts with neither XML nor a JSON object.");
    if (const std::string head = lowerCase(start.substr(0, 14));
        head == "<!doctype html" || head.starts_with("<html"))
        throw Error(Error::Kind::Input, file, "It is the report for browsers.",
                    "Turn on Stryker's json reporter or PIT's XML output, and give that file.");
    Version version = start.starts_with('<') ? parsePit(file, text) : parseStryker(file, text);
    version.report = file;
    if (version.mutants.empty())
        throw badReport(file, "It holds no mutants.");
    for (Mutation &mutant : version.mutants) {
        std::ranges::sort(mutant.killers);
        mutant.killers.erase(std::ranges::unique(mutant.killers).begin(), mutant.killers.end());
    }
    version.hash = Hasher().addField(text).finishHex();
    return version;
}

/// Null unless the folder has all the report's files. One that holds other reports too has the sources of
/// one of them at most, and nothing says of which.
std::shared_ptr<Sources> sourcesAround(const Version &version, std::span<const Version> all,
                                       Progress &progress)
{
    const fs::path folder = folderAround(version.report);
    if (std::ranges::any_of(all, [&](const Version &other) {
            return !fs::equivalent(other.report, version.report) &&
                   fs::equivalent(folderAround(other.report), folder);
        }))
        return nullptr;
    const std::shared_ptr<Sources> sources = folderSources(folder, progress);
    const bool hasAll = std::ranges::all_of(version.files, [&](const SourceFile &file) {
        return file.begin == file.end || !sources->candidates(file.name).empty();
    });
    return hasAll ? sources : nullptr;
}

void addSources(const Inputs &inputs, std::size_t index, std::span<Version> versions, Progress &progress)
{
    Version &version = versions[index];
    const bool bringsItsOwn = std::ranges::none_of(
        version.files, [](const SourceFile &file) { return file.text.empty() && file.end > file.begin; });
    // Stryker's mutants span whole blocks, and so say too little of the lines within.
    const bool needsSources = version.format != Version::Format::Pit;
    if (needsSources && inputs.ignoresSources)
        throw Error(Error::Kind::Usage, version.report, "Only PIT's reports can be followed without sources.",
                    "Leave out --no-sources.");
    if (!inputs.repository.empty())
        version.sources = gitSources(inputs.repository, inputs.revisions[index]);
    else if (!inputs.sourceFolders.empty())
        version.sources = folderSources(inputs.sourceFolders[index], progress);
    else if (!bringsItsOwn && !inputs.ignoresSources)
        version.sources = sourcesAround(version, versions, progress);
    version.hasSources = !inputs.ignoresSources && (bringsItsOwn || version.sources);
    if (needsSources && !version.hasSources)
        throw misfit(version, "It lacks its sources, and no folder of its own holds them.");
    Hasher hash;
    hash.addField(version.hash);
    for (SourceFile &source : version.files) {
        source.path = source.name;
        if (!version.hasSources)
            continue;
        source.text = data::decodeText(std::move(source.text));
        if (version.sources && source.end > source.begin)
            findSource(version, source);
        checkFit(version, source);
        hash.addField(source.text);
    }
    version.hash = hash.finishHex();
}

/// In parallel. The first version that fails is named, on any number of threads.
void forEachVersion(std::int64_t count, std::string_view stage, Progress &progress,
                    const std::function<void(std::int64_t)> &work)
{
    std::vector<std::exception_ptr> faults(count);
    std::atomic<std::int64_t> done = 0;
    parallelFor(count, 1, [&](std::int64_t index, std::int64_t) {
        progress.step(stage, done++, count);
        try {
            work(index);
        } catch (...) {
            faults[index] = std::current_exception();
        }
    });
    for (const std::exception_ptr &fault : faults) {
        if (fault)
            std::rethrow_exception(fault);
    }
}

/// The part of each path that tells it from the others, or else its place in the order.
std::vector<std::string> namesOf(const std::vector<std::string> &reports)
{
    for (std::size_t up = 0; up < 8; ++up) {
        std::vector<std::string> names;
        for (const std::string &report : reports) {
            std::vector<std::string> parts = split(fs::absolute(report).lexically_normal().string(), '/');
            std::erase(parts, "");
            names.push_back(up < parts.size() ? parts[parts.size() - 1 - up] : "");
            for (const std::string_view ending : {".gz", ".json", ".xml"}) {
                if (names.back().ends_with(ending))
                    names.back().resize(names.back().size() - ending.size());
            }
        }
        if (std::set(names.begin(), names.end()).size() == names.size())
            return names;
    }
    std::vector<std::string> numbers(reports.size());
    for (std::size_t index = 0; index < reports.size(); ++index)
        numbers[index] = std::to_string(index);
    return numbers;
}

} // namespace

std::vector<Version> readVersions(const Inputs &inputs, Progress &progress)
{
    checkCounts(inputs);
    std::vector<Version> versions(inputs.reports.size());
    forEachVersion(std::ssize(versions), "Reading the reports", progress, [&](std::int64_t index) {
        const fs::path path = inputs.reports[index];
        const bool isProject = Project::existsAt(path);
        versions[index] = isProject ? readNetworks(path, inputs.sets, progress) : readReport(reportIn(path));
        if (isProject)
            versions[index].report = path;
    });
    const std::vector<std::string> names =
        inputs.revisions.empty() ? namesOf(inputs.reports) : inputs.revisions;
    for (std::size_t index = 0; index < versions.size(); ++index) {
        versions[index].name = names[index];
        if (versions[index].format != versions.front().format)
            throw Error(
                Error::Kind::Input, versions[index].report,
                fmt::format("It is of another kind than {}, so none of their mutants could be matched.",
                            versions.front().report.string()),
                "Give only PIT reports, only Stryker reports or only projects.");
    }
    if (versions.front().format != Version::Format::Network)
        forEachVersion(std::ssize(versions), "Reading the sources", progress,
                       [&](std::int64_t index) { addSources(inputs, index, versions, progress); });
    return versions;
}

} // namespace latentlens::history
