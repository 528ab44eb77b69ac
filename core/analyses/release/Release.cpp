#include "core/analyses/release/Release.h"

#include "core/analyses/study/Import.h"
#include "core/base/Error.h"
#include "core/base/Hash.h"
#include "core/base/Text.h"
#include "core/data/CasePack.h"

#include <fmt/format.h>

namespace latentlens {
namespace fs = std::filesystem;
namespace {

std::string lastPartOf(const fs::path &path)
{
    const fs::path whole = fs::absolute(path).lexically_normal();
    return (whole.has_filename() ? whole : whole.parent_path()).filename();
}

} // namespace

Release openRelease(const fs::path &folder, Progress &progress)
{
    const std::shared_ptr project = Project::open(folder);
    return {lastPartOf(folder), project, loadStudy(*project, progress)};
}

Release openReleaseBeside(const fs::path &path, const Release &other, const Arguments &machine,
                          Context &context)
{
    if (std::error_code ignored; Project::existsAt(path) || !fs::exists(path, ignored))
        return openRelease(path, context);
    if (other.study.model.empty())
        throw Error(
            Error::Kind::Usage, path,
            fmt::format("It is not a project, and \"{}\" has no images to run a model on.", other.name),
            "Analyse its vectors into a project, and give that.");
    const OpenedModel model = openModel(path, {DeviceChoice::Kind::Cpu}, context);
    const Study study = studyToExtend(other.project->folder(), context);
    const std::shared_ptr scratch = Project::temporary();

    ImportRequest request{.model = fs::absolute(path),
                          .device = parseDevice(machine.text("device")),
                          .layer = study.layer,
                          .output = model.hash == study.modelHash ? study.output : "",
                          .classNames = model.classNames.empty() ? study.classNames : model.classNames};
    if (!model.preprocessing || model.hash == study.modelHash)
        request.input.preset = study.preprocessing;
    if (study.settings.contains("first-label"))
        request.firstLabel = int(parseInteger(study.settings.at("first-label")).value_or(0));
    request.usePredictions = !other.study.training().predictions.empty();
    for (const StudySet &set : study.sets)
        request.sets.push_back({set.name, set.path});
    return {lastPartOf(path), scratch,
            importInto(*scratch, {}, request, planAndTell(request, context), {}, context).study};
}

std::string contentHashOf(const Study &study)
{
    Hasher hasher;
    for (const StudySet &set : study.sets)
        hasher.addField(set.name).addField(set.tableKey);
    return hasher.finishHex();
}

void flagIfOutOfDate(Result &result, const Study &study)
{
    const auto judged = result.inputHashes.find("project");
    if (judged != result.inputHashes.end() && judged->second != contentHashOf(study))
        result.scalars.insert(result.scalars.begin(),
                              {"Out of date", "The model or the sets have changed since"});
}

void refuseChangedInputs(const Release &release, Progress &progress)
{
    const Study study = studyToExtend(release.project->folder(), progress);
    const auto refuse = [](const fs::path &path) {
        throw Error(Error::Kind::Input, path,
                    "It has changed since the project analysed it, so the stored figures are not its own.",
                    "Run analyze on it again, and then check.");
    };
    std::error_code ignored;
    if (fs::is_regular_file(study.model, ignored) && hashFile(study.model, progress) != study.modelHash)
        refuse(study.model);
    for (const StudySet &set : study.sets) {
        if (set.format != campaignFormat && fs::exists(set.path, ignored) &&
            openDataset(set.path, progress)->contentHash(progress) != set.contentHash)
            refuse(set.path);
    }
}

} // namespace latentlens
