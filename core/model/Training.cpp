#include "core/model/Training.h"

#include "core/base/Files.h"
#include "core/base/Hash.h"
#include "core/base/Random.h"
#include "core/base/Timing.h"
#include "core/model/Backends.h"
#include "core/model/Checkpoint.h"
#include "core/model/JsonFields.h"
#include "core/model/Learner.h"
#include "core/model/ModelFile.h"
#include "core/model/PreprocessingJson.h"
#include "core/model/Schedule.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace latentlens {
namespace {

constexpr double notApplicable = std::numeric_limits<double>::quiet_NaN();

TrainingBackend &trainingBackend()
{
    static TrainingBackend &backend = *reinterpret_cast<decltype(&latentlensTrainingBackend)>(
        backendEntry(ModelFormat::TorchScript, "latentlensTrainingBackend"))();
    return backend;
}

bool readsSource(const NetworkChoice &network)
{
    return network.architecture.empty() || network.keepWeights;
}

void checkExamples(const NetworkChoice &network, const Examples &examples)
{
    const std::size_t count = examples.size();
    const std::size_t answers = network.architecture == autoencoderNetwork ? 0 : count;
    const bool fits = (network.outputs == 1 ? examples.targets.size() : examples.labels.size()) == answers &&
                      examples.targets.size() + examples.labels.size() == answers &&
                      std::ranges::all_of(examples.labels,
                                          [&](int label) { return label >= 0 && label < network.outputs; });
    if (!fits || (count > 0 && examples.shape != network.input))
        throw Error(Error::Kind::Usage, {}, "The examples do not fit the network's input or outputs.",
                    "Check that the network is meant for this data.");
}

void checkInputs(const TrainingRecipe &recipe, const Examples &training, const Examples &validation)
{
    const TrainingSettings &settings = recipe.settings;
    checkExamples(recipe.network, training);
    checkExamples(recipe.network, validation);
    if (training.size() == 0 && settings.epochs > 0)
        throw Error(Error::Kind::Input, {}, "No image is left to train on.",
                    "Give more images, or hold out fewer.");
    if (validation.size() == 0 &&
        (settings.patience > 0 || settings.scheduler == TrainingSettings::Scheduler::Plateau))
        throw Error(Error::Kind::Usage, {},
                    "Early stopping and the plateau scheduler need validation images.",
                    "Hold some out, or do without both.");
}

/// One lone example would leave batch normalisation without a variance, so it joins the batch before.
int batchCount(int examples, int batchSize)
{
    return std::max(1, examples / batchSize + (examples % batchSize > 1));
}

class Session
{
public:
    Session(const TrainingRequest &request, const Examples &training, const Examples &validation,
            Progress &progress)
        : m_request(request)
        , m_settings(request.recipe.settings)
        , m_training(training)
        , m_validation(validation)
        , m_progress(progress)
        , m_learner(createLearner(request.recipe, request.device))
    {
    }

    TrainingOutcome run()
    {
        TrainingOutcome outcome{.parameterCount = m_learner->parameterCount(), .device = m_learner->device()};
        m_learner->useThreads(m_request.threads);
        outcome.resumedEpochs = resume();
        while (!outcome.diverged && !isFinished(m_settings, m_state.epochs)) {
            EpochFigures figures = trainEpoch();
            validate(figures);
            m_state.epochs.push_back(figures);
            outcome.diverged = !std::isfinite(figures.loss) || !m_learner->hasFiniteWeights();
            if (!outcome.diverged)
                remember();
            if (m_request.onEpoch)
                m_request.onEpoch(m_state.epochs);
        }
        outcome.epochs = m_state.epochs;
        outcome.keptEpoch = m_settings.patience > 0 ? bestEpoch(outcome.epochs) : int(outcome.epochs.size());
        if (!outcome.diverged) {
            if (!m_state.bestLearner.empty())
                m_learner->restore(m_state.bestLearner);
            writeFile(m_request.modelFile, m_learner->save(metadata()));
        }
        if (std::error_code ignored; !m_request.checkpointFile.empty())
            std::filesystem::remove(m_request.checkpointFile, ignored);
        return outcome;
    }

private:
    std::uint64_t checkpointKey() const
    {
        const NetworkChoice &network = m_request.recipe.network;
        std::uint64_t key = 0;
        const auto add = [&](const auto &values) { key = quickHash(std::as_bytes(std::span(values)), key); };
        add(recipeToJson(m_request.recipe) + (readsSource(network) ? hashFile(network.source) : ""));
        for (const Examples *examples : {&m_training, &m_validation}) {
            add(examples->images);
            add(examples->labels);
            add(examples->targets);
        }
        return key;
    }

    int resume()
    {
        if (m_request.checkpointFile.empty())
            return 0;
        m_key = checkpointKey();
        if (std::optional stored = readCheckpoint(m_request.checkpointFile, m_key)) {
            m_state = std::move(*stored);
            m_learner->restore(m_state.learner);
        }
        return int(m_state.epochs.size());
    }

    void remember()
    {
        if (m_settings.patience > 0 && bestEpoch(m_state.epochs) == std::ssize(m_state.epochs))
            m_state.bestLearner = m_learner->state();
        if (m_request.checkpointFile.empty())
            return;
        m_state.learner = m_learner->state();
        writeCheckpoint(m_request.checkpointFile, m_key, m_state);
    }

    EpochFigures trainEpoch()
    {
        const std::int64_t epoch = std::ssize(m_state.epochs);
        RandomStream random(m_settings.seed, epoch);
        std::vector<int> order(m_training.size());
        std::ranges::iota(order, 0);
        random.shuffle(std::span(order));

        const int batches = batchCount(m_training.size(), m_settings.batchSize);
        StepFigures total;
        for (int batch = 0; batch < batches && std::isfinite(total.loss); ++batch) {
            m_progress.step("Training", epoch * batches + batch, std::int64_t(m_settings.epochs) * batches);
            const std::span rows = std::span(order).subspan(
                std::size_t(batch) * m_settings.batchSize,
                batch + 1 < batches ? std::size_t(m_settings.batchSize) : std::dynamic_extent);
            const StepFigures step = m_learner->step(
                m_training, rows, learningRateAt(m_settings, m_state.epochs, double(batch) / batches),
                random.next());
            total.loss += step.loss;
            total.correct += step.correct;
        }
        const double count = m_training.size();
        return {total.loss / count, m_training.labels.empty() ? notApplicable : total.correct / count,
                notApplicable, notApplicable, learningRateAt(m_settings, m_state.epochs, 0)};
    }

    void validate(EpochFigures &figures)
    {
        if (m_validation.size() == 0)
            return;
        StepFigures total;
        forEachOutput(*m_learner, m_validation, m_progress, [&](int row, std::span<const float> outputs) {
            if (m_validation.labels.empty()) {
                const bool isRegression = !m_validation.targets.empty();
                total.loss +=
                    meanSquaredError(outputs, isRegression ? std::span(m_validation.targets).subspan(row, 1)
                                                           : m_validation.image(row));
                return;
            }
            const auto best = std::ranges::max_element(outputs);
            double sum = 0;
            for (const float logit : outputs)
                sum += std::exp(logit - *best);
            total.loss += std::log(sum) + *best - outputs[m_validation.labels[row]];
            total.correct += best - outputs.begin() == m_validation.labels[row];
        });
        figures.validationLoss = total.loss / m_validation.size();
        if (!m_validation.labels.empty())
            figures.validationAccuracy = double(total.correct) / m_validation.size();
    }

    std::string metadata() const
    {
        TrainingRecipe recipe = m_request.recipe;
        recipe.network.source.clear(); // The model may travel, and a local path should not.
        Preprocessing preprocessing = m_request.preprocessing;
        preprocessing.shape = recipe.network.input;
        Json json{{"version", 1},
                  {"classes", m_request.classNames},
                  {"preprocessing", Json::parse(preprocessingToJson(preprocessing))},
                  {"training", Json::parse(recipeToJson(recipe))}};
        if (!m_request.angles.empty())
            json["angles"] = m_request.angles;
        return json.dump(-1, ' ', false, Json::error_handler_t::replace);
    }

    const TrainingRequest &m_request;
    const TrainingSettings &m_settings;
    const Examples &m_training;
    const Examples &m_validation;
    Progress &m_progress;
    std::unique_ptr<Learner> m_learner;
    std::uint64_t m_key = 0;
    TrainingState m_state;
};

} // namespace

std::unique_ptr<Learner> createLearner(const TrainingRecipe &recipe, DeviceChoice device)
{
    recipeFromJson(recipeToJson(recipe)); // Refuses values that are out of range.
    const NetworkChoice &network = recipe.network;
    return trainingBackend().createLearner(
        recipe, readsSource(network) ? identifyModel(network.source) : ModelFormat::TorchScript, device);
}

void forEachOutput(Learner &learner, const Examples &examples, Progress &progress,
                   const std::function<void(int row, std::span<const float> outputs)> &use)
{
    constexpr long valuesInABatch = 400'000;
    const long values = examples.shape.values();
    for (int first = 0; first < examples.size();) {
        progress.checkpoint();
        const long count = std::min<long>(std::max(1L, valuesInABatch / values), examples.size() - first);
        const std::vector<float> outputs =
            learner.predict(std::span(examples.images).subspan(first * values, count * values));
        const std::size_t width = outputs.size() / count;
        for (long index = 0; index < count; ++index)
            use(first++, std::span(outputs).subspan(index * width, width));
    }
}

double meanSquaredError(std::span<const float> first, std::span<const float> second)
{
    double sum = 0;
    for (std::size_t index = 0; index < first.size(); ++index) {
        const double difference = first[index] - second[index];
        sum += difference * difference;
    }
    return sum / double(first.size());
}

TrainingOutcome trainModel(const TrainingRequest &request, const Examples &training,
                           const Examples &validation, Progress &progress)
{
    checkInputs(request.recipe, training, validation);
    progress.step("Building the network", 0, 0);
    return Session(request, training, validation, progress).run();
}

double estimateTrainingSeconds(const TrainingRecipe &recipe, const Examples &training, DeviceChoice device)
{
    constexpr int mostRows = 128;
    constexpr double patience = 0.15;
    checkExamples(recipe.network, training);
    if (training.size() == 0)
        return 0;
    const auto learner = createLearner(recipe, device);
    // Past a hundred or so images, a step's time is in proportion to their number.
    std::vector<int> rows(std::min({recipe.settings.batchSize, training.size(), mostRows}));
    std::ranges::iota(rows, 0);
    learner->step(training, rows, 0, 0);
    const Stopwatch clock;
    double images = 0;
    while (images == 0 || clock.seconds() < patience) {
        learner->step(training, rows, 0, 0);
        images += double(rows.size());
    }
    return clock.seconds() / images * training.size() * recipe.settings.epochs;
}

std::vector<NetworkLayerInfo> describeNetwork(const NetworkChoice &network)
{
    recipeFromJson(recipeToJson({network}));
    return trainingBackend().describe(network);
}

} // namespace latentlens
