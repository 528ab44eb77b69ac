#include "core/fuzzing/campaigns/Replaying.h"

#include "core/analyses/CommonFlags.h"
#include "core/analyses/InputArguments.h"
#include "core/analyses/InputFlags.h"
#include "core/base/Error.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/fuzzing/campaigns/ReplayFlags.h"
#include "core/fuzzing/engine/Classifier.h"
#include "core/metrics/algebra/Stage.h"
#include "core/study/Import.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens {
namespace {

/// By name where the model's names hold all of the campaign's, and otherwise by position.
void matchClasses(ReplayModel &model, const Campaign &campaign, const std::filesystem::path &file,
                  Context &context)
{
    const std::size_t outputs = model.network.runner->info().classCount;
    std::map<std::string, int> places;
    for (int output = 0; model.classNames.size() == outputs && output < int(outputs); ++output)
        places.emplace(model.classNames[output], output);
    const bool byName = model.classNames != campaign.classNames && places.size() == outputs &&
                        std::ranges::all_of(campaign.classNames,
                                            [&](const std::string &name) { return places.contains(name); });
    if (!byName && outputs != campaign.classNames.size())
        throw Error(Error::Kind::Model, file,
                    fmt::format("It has {}, but the campaign has {}.",
                                counted(std::int64_t(outputs), "output"),
                                counted(std::ssize(campaign.classNames), "class", "classes")),
                    "Give a model for the same classes, or export it with its class names.");
    for (int index = 0; !byName && model.classNames != campaign.classNames && index < int(outputs); ++index) {
        const std::string &name = campaign.classNames[index];
        if (places.contains(name) && model.classNames[index] != name)
            throw Error(Error::Kind::Model, file,
                        fmt::format("Its classes fit the campaign's neither by name nor by position: \"{}\" "
                                    "is output {} here, and {} there.",
                                    name, places.at(name), index),
                        "Give a model for the same classes, or export it with the campaign's class names.");
    }
    if (!byName && !places.empty() && model.classNames != campaign.classNames)
        context.note(
            {Finding::Severity::Warning, "classes-by-position",
             "The model's class names are not the campaign's, so the classes are matched by position."});
    if (!byName)
        model.classNames = campaign.classNames;
    for (const std::string &name : campaign.classNames)
        model.outputOfClass.push_back(byName ? places.at(name) : int(model.outputOfClass.size()));
}

WeightsOptions weightsOptionsFor(const Arguments &arguments, const Study &study, Progress &progress)
{
    const bool isStated = arguments.has(flags::input::pooling) || arguments.has(flags::input::alignCorners);
    return !isStated && hashModel(arguments[flags::replay::model], progress) == study.modelHash
               ? study.weightsOptions()
               : weightsOptions(arguments);
}

std::vector<int> predictions(const Classifier &classifier, std::span<const cv::Mat> images)
{
    const Batch batch = classifier.classify(images);
    std::vector<int> outputs(images.size());
    for (int row = 0; row < std::ssize(images); ++row)
        outputs[row] = batch.logits.row(row).allFinite() ? largestColumn(batch.logits, row) : noClass;
    return outputs;
}

} // namespace

ReplayModel openReplayModel(const Arguments &arguments, const Study &study, const Campaign &campaign,
                            Context &context)
{
    const DeviceChoice device = parseDevice(arguments[flags::common::device]);
    const bool isOther = arguments.has(flags::replay::model);
    context.step("Loading the model", 0, 0);
    const OpenedModel opened = isOther ? openModel(arguments[flags::replay::model], device, context,
                                                   weightsOptionsFor(arguments, study, context))
                                       : openStudyModel(study, device, context);
    const bool isProjects = opened.hash == study.modelHash;
    InputSettings settings = inputSettings(arguments);
    if (!settings.preset && (isProjects || !opened.preprocessing)) {
        settings.preset = study.preprocessing;
        if (!isProjects && !settings.mean && !settings.deviation)
            context.note({Finding::Severity::Note, "project-preprocessing",
                          fmt::format("The model states no preprocessing, so the project's is used: {}.",
                                      describePreprocessing(study.preprocessing))});
    }
    std::vector<Finding> findings;
    const Preprocessing preprocessing =
        settlePreprocessing(settings, opened, *openCasePack(campaign.casesFile()), findings);
    for (const Finding &finding : findings) {
        if (finding.severity == Finding::Severity::Warning)
            context.note(finding);
    }
    const std::string output =
        arguments.has(flags::replay::output) || !isProjects ? arguments[flags::replay::output] : study.output;
    ReplayModel model{
        {opened.model->createRunner(runRequestFor(preprocessing.shape, output, logitsLayer)), preprocessing},
        opened.hash,
        opened.hash == campaign.modelHash ? campaign.classNames
        : isProjects                      ? study.classNames
                                          : opened.classNames};
    matchClasses(model, campaign, opened.file, context);
    return model;
}

std::vector<Replayed> replayCases(const CampaignCases &stored, std::span<const int> numbers,
                                  const Network &network, Progress &progress)
{
    const Classifier classifier(network);
    const CampaignImages pictures(stored.campaign);
    Stage stage(progress, "Replaying", std::ssize(numbers) + std::ssize(stored.originals));
    std::vector<int> originalsOutputs(stored.originals.size());
    parallelFor(std::ssize(originalsOutputs), classifier.info().batchSize,
                [&](std::int64_t begin, std::int64_t end) {
                    std::vector<cv::Mat> images(end - begin);
                    for (std::int64_t index = begin; index < end; ++index)
                        images[index - begin] = pictures.original(int(index));
                    std::ranges::copy(predictions(classifier, images), originalsOutputs.begin() + begin);
                    stage.advance(end - begin);
                });

    std::vector<Replayed> replayed(numbers.size());
    parallelFor(std::ssize(numbers), classifier.info().batchSize, [&](std::int64_t begin, std::int64_t end) {
        std::vector<cv::Mat> images(end - begin);
        for (std::int64_t index = begin; index < end; ++index) {
            const CornerCase &found = stored.cases[numbers[index]];
            images[index - begin] = pictures.cornerCase(numbers[index]);
            const cv::Mat rebuilt = applyRecipe(pictures.original(found.original), found.recipe);
            replayed[index] = {numbers[index], hashPixels(rebuilt) == hashPixels(images[index - begin]),
                               noClass, originalsOutputs[found.original]};
        }
        for (std::int64_t index = begin; const int output : predictions(classifier, images))
            replayed[index++].output = output;
        stage.advance(end - begin);
    });
    return replayed;
}

} // namespace latentlens
