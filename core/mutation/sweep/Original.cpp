#include "core/mutation/sweep/Original.h"

#include "core/analyses/CommonFlags.h"
#include "core/base/Text.h"
#include "core/base/Timing.h"
#include "core/model/ModelFile.h"
#include "core/model/PreprocessingJson.h"
#include "core/model/Training.h"
#include "core/mutation/faults/Injection.h"
#include "core/mutation/faults/LayerTraining.h"
#include "core/mutation/sweep/Inputs.h"
#include "core/mutation/sweep/MutateFlags.h"
#include "core/study/Import.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace latentlens::mutation {
namespace {

constexpr long trialValues = 1 << 20;
constexpr double secondsToStart = 1;
constexpr const char *withoutModel =
    "The project holds ready-made vectors and no model. Give the mutants' logits with --mutants.";

std::string describeRecipe(const TrainingRecipe &recipe, std::size_t images)
{
    const TrainingSettings &settings = recipe.settings;
    return fmt::format("{}, {} images, {}, batch {}, {} at {:g}, seed {}",
                       recipe.network.architecture.empty() ? "own graph" : recipe.network.architecture,
                       images, counted(settings.epochs, "epoch"), settings.batchSize,
                       optimiserNames()[int(settings.optimiser)], settings.learningRate, settings.seed);
}

/// How many images it trains on, as a share of the faultless training's.
double dataShare(const Fault &fault, const std::vector<int> &classSizes)
{
    if (fault.op == Operator::ClassOverlap)
        return 1 +
               fault.value * std::ranges::max(classSizes) / std::reduce(classSizes.begin(), classSizes.end());
    return fault.op == Operator::RemoveSamples ? 1 - fault.value : 1;
}

} // namespace

std::string defaultOperators(const LoadedStudy &study)
{
    return study.hasTraining() && study.featureDimensions != 0 && !study.model.empty() ? "last-layer"
                                                                                       : "weights";
}

Original::Original(const LoadedStudy &study, const Arguments &arguments, Context &context)
    : m_study(study)
    , m_arguments(arguments)
    , m_context(context)
    , m_trainingRows(trainingRows(study.training().uncorrectedLabels(), arguments[flags::mutate::trainLimit]))
{
    m_subject.classNames = study.classNames;
    m_subject.classSizes.resize(study.classCount());
    std::vector<std::uint64_t> contents;
    for (const int row : m_trainingRows) {
        const int label = study.training().sourceLabel(row);
        ++m_subject.classSizes[label];
        contents.insert(contents.end(), {study.training().fingerprint(row), std::uint64_t(label)});
    }
    m_trainingHash = Hasher()
                         .add(std::as_bytes(std::span(contents)))
                         .addField(preprocessingToJson(study.preprocessing))
                         .finishHex();
}

const OpenedModel &Original::model()
{
    if (!m_model.model)
        m_model = openStudyModel(m_study, parseDevice(m_arguments[flags::common::device]), m_context);
    return m_model;
}

void Original::takeSettings(TrainingSettings settings)
{
    // Both would need images held back, and would end the mutants' trainings at different points.
    const bool usesPlateau = settings.scheduler == TrainingSettings::Scheduler::Plateau;
    if (usesPlateau || settings.patience > 0)
        m_context.note({Finding::Severity::Note, "no-validation",
                        "The mutants train without the original's early stopping or plateau scheduler."});
    if (usesPlateau)
        settings.scheduler = TrainingSettings::Scheduler::None;
    settings.patience = 0;
    m_subject.recipe.settings = withGivenSettings(settings);
}

TrainingSettings Original::withGivenSettings(TrainingSettings settings) const
{
    if (m_arguments.has(flags::mutate::epochs))
        settings.epochs = m_arguments[flags::mutate::epochs];
    if (m_arguments.has(flags::mutate::batchSize))
        settings.batchSize = m_arguments[flags::mutate::batchSize];
    if (m_arguments.has(flags::mutate::learningRate))
        settings.learningRate = m_arguments[flags::mutate::learningRate];
    return settings;
}

Subject Original::lastLayer()
{
    m_refitSettings = withGivenSettings(lastLayerSettings(std::ssize(m_trainingRows)));
    Subject subject{{.settings = m_refitSettings}, m_subject.classNames, m_subject.classSizes};
    subject.isLastLayer = true;
    const auto hasFeatures = [&] {
        const RunRequest request = runRequestFor(m_study.preprocessing.shape, m_study.output, logitsLayer);
        return m_study.featureDimensions ? *m_study.featureDimensions > 0
                                         : runnerWithFeatures(*model().model, request)->info().hasFeatures;
    };
    if (m_study.model.empty())
        subject.trainingObstacle = withoutModel;
    else if (!m_study.hasTraining() || std::ranges::count_if(subject.classSizes, std::identity()) < 2)
        subject.trainingObstacle = "The project has no training set with two classes. Add one with analyze "
                                   "--train, or use --operators weights.";
    else if (!hasFeatures())
        subject.trainingObstacle =
            "The model does not end in a dense layer, or that is quantised. Use --operators weights, "
            "give mutants with --mutants, or analyse the model in single precision.";
    return subject;
}

void Original::planTraining()
{
    if (!m_study.hasTraining()) {
        m_subject.trainingObstacle = "The project has no training set. Add one with analyze --train.";
        return;
    }
    NetworkChoice &network = m_subject.recipe.network;
    const Retraining plan = planRetraining(model(), m_study.preprocessing.shape, m_study.classCount());
    if (const std::string named = m_arguments[flags::mutate::arch]; named != "auto") {
        network = {
            .architecture = named, .input = m_study.preprocessing.shape, .outputs = m_study.classCount()};
        if (!plan.network || plan.network->architecture != named)
            m_context.note(
                {Finding::Severity::Warning, "other-network",
                 fmt::format("The model was not recognised as {0}, so the mutants may differ from it by more "
                             "than their faults. The operator baseline shows by how much.",
                             named)});
    } else if (plan.network) {
        network = *plan.network;
        for (const Finding &finding : plan.findings)
            m_context.note(finding);
    } else {
        m_subject.trainingObstacle = plan.obstacle + " " + plan.remedy;
        if (defaultOperators(m_study) == "last-layer")
            m_subject.trainingObstacle += " Or refit only its end, with --operators last-layer.";
        return;
    }
    network.source.clear();
    network.keepWeights = false;
    takeSettings(m_arguments[flags::mutate::authorsRecipe] ? TrainingSettings()
                                                           : plan.settings.value_or(TrainingSettings()));
    if (m_trainingRows.empty())
        m_subject.trainingObstacle = "The training set has no labels. Analyse one that has.";
    if (network.architecture.empty())
        return;
    const std::vector<NetworkLayerInfo> layers = describeNetwork(network);
    if (m_study.layer != logitsLayer &&
        !std::ranges::contains(layers, m_study.layer, &NetworkLayerInfo::name))
        m_subject.trainingObstacle = fmt::format("The mutants would be the built-in {}, which has no layer "
                                                 "\"{}\". Analyse the project with --layer logits.",
                                                 network.architecture, m_study.layer);
}

void Original::planWeightChanges()
{
    const ModelFormat format = identifyModel(model().file);
    if (format == ModelFormat::TorchScript || format == ModelFormat::Onnx) {
        for (const WeightLayer &layer : openEditableModel(model().file)->layers())
            m_weightLayers.push_back(
                fmt::format("{} {}x{}", layer.name, layer.neurons, layer.weights.size() / layer.neurons));
        if (m_weightLayers.empty())
            m_subject.weightObstacle =
                "The model has no dense or convolution layer with plain weights. Export it in "
                "single precision, and without quantising or optimising it.";
        return;
    }
    const Retraining plan = planRetraining(model(), m_study.preprocessing.shape, m_study.classCount());
    m_bareNetwork = plan.network;
    if (plan.network)
        m_weightLayers = {plan.network->architecture};
    else
        m_subject.weightObstacle = plan.obstacle + " " + plan.remedy;
}

FaultSelection Original::select(std::span<const Request> requests)
{
    const auto asksFor = [&](bool training) {
        return std::ranges::any_of(requests, [&](const Request &request) {
            return !request.isOfLastLayer && needsTraining(request.op) == training;
        });
    };
    if (m_study.model.empty()) {
        m_subject.trainingObstacle = m_subject.weightObstacle = withoutModel;
    } else {
        if (asksFor(true))
            planTraining();
        if (asksFor(false))
            planWeightChanges();
    }
    FaultSelection selection = selectFaults(requests, m_subject);
    if (std::ranges::any_of(requests, &Request::isOfLastLayer)) {
        const FaultSelection refits = selectFaults(requests, lastLayer());
        selection.faults.append_range(refits.faults);
        selection.skipped.append_range(refits.skipped);
    }
    return selection;
}

RefitTask Original::refitFor(const Fault &fault, int repeat) const
{
    constexpr double productsInASecond = 1e10;
    TrainingRecipe recipe{{.architecture = "the last layer"}, m_refitSettings};
    recipe.settings.seed = m_arguments[flags::mutate::seed];
    Mutant mutant{.name = fault.name(),
                  .repeat = repeat,
                  .kind = fault.op == Operator::Baseline ? Mutant::Kind::Baseline : Mutant::Kind::LastLayer,
                  .fault = infoOf(fault.op).name,
                  .setting = fault.setting(),
                  .recipe = describeRecipe(recipe, m_trainingRows.size())};
    recipe.settings.seed += repeat;
    mutant.key = Hasher()
                     .addField(describeRecipe(recipe, m_trainingRows.size()))
                     .addField(m_trainingHash)
                     .addField(m_study.sets.front().tableKey)
                     .addField(mutant.name)
                     .addField(std::to_string(fault.classIndex))
                     .finishHex();
    const double products =
        2.0 * double(m_trainingRows.size()) * recipe.settings.epochs *
        m_study.featureDimensions.value_or(512) *
        double(std::max<std::int64_t>(32, std::ranges::count_if(m_subject.classSizes, std::identity())));
    return {mutant, fault, recipe.settings, products / productsInASecond};
}

Job Original::evaluationOf(const std::filesystem::path &model) const
{
    return {.source = model,
            .preprocessing = m_study.preprocessing,
            .classNames = m_study.classNames,
            .layer = m_study.layer,
            .output = m_study.output,
            .device = m_arguments[flags::common::device]};
}

std::pair<Mutant, Job> Original::mutantFor(const Fault &fault, int repeat) const
{
    const std::uint64_t seed = m_arguments[flags::mutate::seed] + repeat;
    Mutant mutant{
        .name = fault.name(), .repeat = repeat, .fault = infoOf(fault.op).name, .setting = fault.setting()};
    Job job = evaluationOf(std::filesystem::absolute(m_model.file));
    job.fault = fault;
    job.seed = seed;
    Hasher hasher;
    if (needsTraining(fault.op)) {
        job.work = Job::Work::Train;
        job.recipe = withFault(m_subject.recipe, fault);
        job.recipe->settings.seed = seed;
        job.trainingLimit = m_arguments[flags::mutate::trainLimit];
        job.trainingSet = m_study.sets.front().tableKey;
        mutant.kind = fault.op == Operator::Baseline ? Mutant::Kind::Baseline : Mutant::Kind::PreTraining;
        // The faultless recipe, by which a mutant finds its baselines.
        TrainingRecipe faultless = m_subject.recipe;
        faultless.settings.seed = m_arguments[flags::mutate::seed];
        mutant.recipe = describeRecipe(faultless, m_trainingRows.size());
        hasher.addField(recipeToJson(*job.recipe)).addField(m_trainingHash);
        hasher.addField(job.recipe->network.architecture.empty() ? m_study.modelHash : "");
    } else {
        job.work = Job::Work::ChangeWeights;
        if (m_bareNetwork) {
            job.recipe = TrainingRecipe{*m_bareNetwork, {.epochs = 0}};
            job.recipe->network.source.clear();
            job.recipe->network.keepWeights = true;
        }
        mutant.kind = Mutant::Kind::Weights;
        mutant.recipe = fmt::format("seed {}, on {}", seed, join(m_weightLayers, ", "));
        hasher.addField(m_study.modelHash).addField(std::to_string(seed));
        if (m_bareNetwork && !m_bareNetwork->changes.pooling.empty())
            hasher.addField(m_bareNetwork->changes.pooling);
        if (m_bareNetwork && !m_bareNetwork->changes.alignCorners.empty())
            hasher.addField(m_bareNetwork->changes.alignCorners);
    }
    mutant.key = hasher.addField(mutant.name).addField(std::to_string(fault.classIndex)).finishHex();
    return {mutant, job};
}

const Examples &Original::trialImages()
{
    if (m_trialImages.size() > 0)
        return m_trialImages;
    // Plain grey images take as long as any, and need no data set opened.
    const ImageShape shape = m_study.preprocessing.shape;
    const int count = int(std::max(2L, trialValues / shape.values()));
    m_trialImages = {shape, std::vector<float>(count * shape.values(), 0.5F), std::vector<int>(count)};
    return m_trialImages;
}

double Original::estimateSeconds(const Job &job)
{
    if (m_secondsToRun == 0) {
        RunRequest request = runRequestFor(m_study.preprocessing.shape, m_study.output, logitsLayer);
        request.threads = 1;
        const std::unique_ptr<Runner> runner = model().model->createRunner(request);
        const int count = std::min(runner->info().batchSize, trialImages().size());
        const std::span images = std::span(trialImages().images).first(count * request.input.values());
        Batch batch;
        infer(*runner, images, count, batch);
        const Stopwatch clock;
        infer(*runner, images, count, batch);
        m_secondsToRun = clock.seconds() / count;
        m_usesGpu = runner->info().device != "CPU";
    }
    double seconds = secondsToStart;
    for (int set = 0; set < m_study.setCount(); ++set) {
        if (std::ranges::contains(job.sets, m_study.sets[set].tableKey))
            seconds += m_secondsToRun * m_study.tables[set]->size();
    }
    if (job.work != Job::Work::Train)
        return seconds;
    if (m_secondsToTrain == 0) {
        TrainingRecipe recipe = m_subject.recipe;
        recipe.network.source = recipe.network.architecture.empty() ? model().file : "";
        m_secondsToTrain =
            estimateTrainingSeconds(recipe, trialImages(), parseDevice(job.device)) / trialImages().size();
    }
    return seconds +
           m_secondsToTrain * double(m_trainingRows.size()) * dataShare(job.fault, m_subject.classSizes);
}

} // namespace latentlens::mutation
