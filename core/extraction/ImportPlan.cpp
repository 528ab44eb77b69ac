#include "core/extraction/ImportPlan.h"

#include "core/base/Error.h"
#include "core/base/Limits.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens {
namespace {

constexpr double poorAccuracy = 0.6;

void checkContent(const ImportRequest &request, const Dataset &set, const Dataset &training)
{
    const auto *vectors = dynamic_cast<const VectorDataset *>(&set);
    if (request.model.empty() && !vectors)
        throw Error(Error::Kind::Usage, set.info().path, "It holds images, but no model was given.",
                    "Add --model, or give ready-made vectors.");
    if (!request.model.empty() && vectors)
        throw Error(Error::Kind::Usage, set.info().path,
                    "It holds ready-made vectors, which no model can take.",
                    "Give images, or analyse the vectors without --model in a project of their own.");
    if (!vectors)
        return;
    const Eigen::Index wanted = dynamic_cast<const VectorDataset &>(training).vectors().cols();
    if (vectors->vectors().cols() != wanted)
        throw Error(Error::Kind::Input, set.info().path,
                    fmt::format("Its vectors have {}, but the training set's have {}.",
                                counted(vectors->vectors().cols(), "dimension"), wanted),
                    "Take all sets from the same layer of the same model.");
}

/// Tables may list the same named columns in different orders.
void alignColumns(MappedSet &set, const DatasetInfo &training, std::vector<Finding> &findings)
{
    const std::vector<std::string> &own = set.dataset->info().columnNames;
    if (own.empty() || training.columnNames.empty() || own == training.columnNames)
        return;
    std::map<std::string, int> places;
    for (const std::string &name : own)
        places.emplace(name, int(places.size()));
    for (const std::string &name : training.columnNames) {
        if (const auto place = places.extract(name))
            set.columnOrder.push_back(place.mapped());
    }
    if (set.columnOrder.size() == own.size())
        return;
    set.columnOrder.clear();
    findings.push_back(
        {Finding::Severity::Warning, "other-columns",
         fmt::format("{}: its columns have other names than the training set's, and are matched by position.",
                     set.name)});
}

void openSets(const ImportRequest &request, ImportPlan &plan, Progress &progress)
{
    for (const NamedPath &source : request.sets) {
        plan.sets.push_back({source.name, request.openSet(source.path, progress)});
        const Dataset &set = *plan.sets.back().dataset;
        checkContent(request, set, *plan.sets.front().dataset);
        alignColumns(plan.sets.back(), plan.sets.front().dataset->info(), plan.findings);
        for (Finding finding : set.info().findings) {
            finding.message = source.name + ": " + finding.message;
            plan.findings.push_back(std::move(finding));
        }
    }
    if (const DatasetInfo &training = plan.sets.front().dataset->info(); training.labelNames.empty())
        throw Error(Error::Kind::Input, training.path,
                    "The training set has no labels, so there are no centroids.",
                    "Give class folders, or a table or array with labels.");
}

void loadNetwork(const ImportRequest &request, ImportPlan &plan, Progress &progress)
{
    const auto &training = dynamic_cast<const ImageDataset &>(*plan.sets.front().dataset);
    plan.network.preprocessing = settlePreprocessing(request.input, plan.model, training, plan.findings);
    progress.step("Preparing the model", 0, 0);
    plan.network.runner = plan.model.model->createRunner(
        runRequestFor(plan.network.preprocessing.shape, request.output, request.layer));
    const RunnerInfo &runner = plan.network.runner->info();
    plan.findings.append_range(runner.findings);
    const int dimensions =
        runner.layerDimensions.empty() ? runner.classCount : runner.layerDimensions.front();
    if (dimensions > limits::dimensions)
        throw Error(Error::Kind::Limit, request.model,
                    fmt::format("The layer {} has {} dimensions; the limit is {}.", request.layer,
                                grouped(dimensions), grouped(limits::dimensions)),
                    "Choose a smaller one with --layer.");
    if (request.usePredictions && runner.classCount < 2)
        throw Error(
            Error::Kind::Model, request.model, "The model gives one number, not a score for each class.",
            "Add --no-predictions and choose an inner layer with --layer, or export it with two outputs.");
}

ClassMapRequest classMapRequest(const ImportRequest &request, const ImportPlan &plan)
{
    ClassMapRequest result{.names = request.classNames,
                           .namesFromUser = !request.classNames.empty(),
                           .order = request.classOrder,
                           .firstLabel = request.firstLabel};
    if (plan.network.runner && request.usePredictions)
        result.outputs = plan.network.runner->info().classCount;
    if (result.namesFromUser && result.outputs > 0 && std::ssize(result.names) != result.outputs)
        throw Error(Error::Kind::Input, request.classFile,
                    fmt::format("It lists {}, but the model has {}.",
                                counted(std::ssize(result.names), "class", "classes"),
                                counted(result.outputs, "output")),
                    "List one name for each output, in the outputs' order.");
    if (result.names.empty() && std::ssize(plan.model.classNames) == result.outputs)
        result.names = plan.model.classNames;
    for (const MappedSet &set : plan.sets) {
        const DatasetInfo &info = set.dataset->info();
        result.sets.push_back(&info);
        if (result.names.empty() && (result.outputs == 0 || std::ssize(info.classNames) == result.outputs))
            result.names = info.classNames;
    }
    return result;
}

/// Labels that count from 1, or sort as text, can fit the outputs and still be wrong.
std::optional<Finding> betterClassMap(const ClassMapRequest &used, const Trial &trial, double accuracy)
{
    ClassMapRequest shifted = used;
    shifted.firstLabel = 1 - used.firstLabel;
    ClassMapRequest asText = used;
    asText.order = ClassOrder::Text;
    ClassMapRequest natural = used;
    natural.order = ClassOrder::Natural;
    const std::array<std::tuple<ClassMapRequest *, const char *, std::string>, 3> alternatives{
        {{&shifted, "first-label", std::to_string(shifted.firstLabel)},
         {&asText, "class-order", "text"},
         {&natural, "class-order", "natural"}}};
    for (const auto &[request, flag, value] : alternatives) {
        try {
            const double other = trial.accuracy(possibleClassMaps(*request).front());
            if (isFarBetter(other, accuracy))
                return Finding{
                    Finding::Severity::Warning,
                    "better-class-map",
                    fmt::format(
                        "The labels{} look out of step with the model's outputs. The trial run is {:.0f}% "
                        "right, but {:.0f}% when they are {}.",
                        used.namesFromUser ? " or the list of classes" : "", 100 * accuracy, 100 * other,
                        request == &shifted ? "counted from " + value
                                            : fmt::format("put {}", classOrderDescription(request->order))),
                    {{flag, value}}};
        } catch (const Error &) {
            continue; // The labels do not fit that reading at all.
        }
    }
    return std::nullopt;
}

void judgeTrial(const ClassMapRequest &request, ImportPlan &plan, Progress &progress)
{
    const double accuracy = plan.trial->accuracy(plan.classes);
    std::optional<Finding> finding = betterClassMap(request, *plan.trial, accuracy);
    // The search costs several trials, which a model's own statement is spared unless it plainly fails.
    const std::optional<Preprocessing> &stated = plan.model.preprocessing;
    const Preprocessing &used = plan.network.preprocessing;
    const bool isStated =
        stated && std::tie(stated->scale, stated->mean, stated->deviation, stated->colour) ==
                      std::tie(used.scale, used.mean, used.deviation, used.colour);
    if (!finding && (!isStated || accuracy < poorAccuracy))
        finding = plan.trial->betterPreprocessing(plan.classes, stated, progress);
    if (!finding && accuracy < poorAccuracy)
        finding = {Finding::Severity::Warning, "poor-trial",
                   fmt::format(
                       "The model gets only {:.0f}% of its own training images right, and no common "
                       "preprocessing does much better. Check that the model, the classes and the image size "
                       "belong to this data.",
                       100 * accuracy)};
    if (!finding)
        return;
    // What the trial has measured replaces a guess at the same fault.
    if (finding->code == "better-preprocessing")
        std::erase_if(plan.findings, [](const Finding &other) { return other.code == "mean-out-of-range"; });
    plan.findings.push_back(*finding);
}

void runTrial(const ClassMapRequest &request, std::span<const ClassMap> maps, ImportPlan &plan,
              Progress &progress)
{
    plan.trial.emplace(std::dynamic_pointer_cast<const ImageDataset>(plan.sets.front().dataset), plan.network,
                       maps, progress);
    try {
        plan.classes = plan.trial->choose(maps);
    } catch (const Error &) {
        // With wrong preprocessing no order looks right, and that is the thing to mend.
        for (const ClassMap &map : maps) {
            if (const auto finding =
                    plan.trial->betterPreprocessing(map, plan.model.preprocessing, progress)) {
                plan.findings.push_back(*finding);
                break;
            }
        }
        throw;
    }
    if (maps.size() > 1)
        plan.findings.push_back(
            {Finding::Severity::Note, "class-order",
             fmt::format("The classes can be put in more than one order. The trial run supports "
                         "matching them {}.",
                         classOrderDescription(plan.classes.order))});
    if (plan.classes.needsProof)
        plan.findings.push_back(
            {Finding::Severity::Warning, "unnamed-outputs",
             "The sets name fewer classes than the model has outputs. They are taken as its first "
             "outputs, which the trial run supports. List all its classes to be sure."});
    judgeTrial(request, plan, progress);
}

} // namespace

OpenedModel openKnownModel(const std::filesystem::path &path, const std::string &hash, DeviceChoice device,
                           Progress &progress)
{
    if (std::error_code ignored; !std::filesystem::exists(path, ignored))
        throw Error(Error::Kind::Input, path, "The project's model is no longer here.",
                    "Give its new place with analyze --model. The same file keeps its settings.");
    OpenedModel model = openModel(path, device, progress);
    if (model.hash != hash)
        throw Error(Error::Kind::Input, path, "The model has changed since it was analysed.",
                    "Put the earlier file back, or analyse the new one with --model and its settings.");
    return model;
}

RunRequest runRequestFor(ImageShape input, const std::string &output, const std::string &layer)
{
    RunRequest request{.input = input, .output = output, .threads = threadBudget()};
    if (layer != logitsLayer)
        request.layers = {layer};
    return request;
}

void planImport(const ImportRequest &request, ImportPlan &plan, Progress &progress)
{
    openSets(request, plan, progress);
    if (!request.model.empty()) {
        progress.step("Loading the model", 0, 0);
        plan.model = request.modelHash.empty()
                         ? openModel(request.model, request.device, progress)
                         : openKnownModel(request.model, request.modelHash, request.device, progress);
        plan.findings.append_range(plan.model.findings);
        loadNetwork(request, plan, progress);
    }
    const ClassMapRequest classRequest = classMapRequest(request, plan);
    const std::vector<ClassMap> maps = possibleClassMaps(classRequest);
    if (classRequest.outputs > 0)
        runTrial(classRequest, maps, plan, progress);
    else
        plan.classes = maps.front();
    for (std::size_t i = 0; i < plan.sets.size(); ++i)
        plan.sets[i].classOfLabel = plan.classes.classOfLabel[i];
}

} // namespace latentlens
