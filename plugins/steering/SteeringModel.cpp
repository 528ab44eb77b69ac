#include "plugins/steering/SteeringModel.h"

#include "core/base/Error.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/data/Preprocess.h"
#include "core/extraction/Pipeline.h"
#include "core/model/Readings.h"

#include <fmt/format.h>
#include <opencv2/imgproc.hpp>

#include <cmath>
#include <numeric>

namespace latentlens::steering {
namespace {

constexpr std::int64_t mostNeurons = 20'000'000;

std::vector<NeuronLayer> findNeuronLayers(const OpenedModel &model, const RunRequest &request,
                                          bool perPosition)
{
    std::vector<NeuronLayer> layers;
    std::int64_t total = 0;
    for (const LayerInfo &layer : model.model->layers(request)) {
        const std::int64_t values =
            std::accumulate(layer.shape.begin(), layer.shape.end(), std::int64_t(1), std::multiplies());
        // A single value scales to 0 on every frame.
        if (!layer.holdsNeurons || values < 2)
            continue;
        const std::int64_t neurons = perPosition ? values : layer.dimensions;
        total += neurons;
        if (total > mostNeurons)
            throw Error(Error::Kind::Limit, model.file,
                        fmt::format("The model has more than the limit of {} neurons.", grouped(mostNeurons)),
                        "Use --neurons channels.");
        layers.push_back({layer.name, int(neurons), neurons != values});
    }
    if (layers.empty())
        throw Error(Error::Kind::Model, model.file,
                    "The model has no dense or convolution layer that can be read.",
                    "'latentlens inspect' lists its layers.");
    return layers;
}

void checkOutput(const OpenedModel &model, int width, std::optional<int> index)
{
    if (index ? *index < width : width == 1)
        return;
    const std::vector<std::string> &outputs = model.model->info().outputs;
    throw Error(
        Error::Kind::Model, model.file,
        fmt::format("The model's output has {} for each frame, and one angle is needed.",
                    counted(width, "value")),
        "If it is a steering model, say which value is the angle with --output-index, counting from 0." +
            (outputs.size() > 1 ? fmt::format(" --output chooses among {}.", join(outputs, ", ")) : ""));
}

/// They last until this thread's next call.
std::span<const float> inputsFor(std::span<const cv::Mat> frames, const Feeding &feeding)
{
    const auto values = std::size_t(feeding.preprocessing.shape.values());
    thread_local std::vector<float> inputs;
    inputs.resize(frames.size() * values);
    for (std::size_t frame = 0; frame < frames.size(); ++frame) {
        cv::Mat swapped;
        if (feeding.swapsRedAndBlue && frames[frame].channels() == 3)
            cv::cvtColor(frames[frame], swapped, cv::COLOR_RGB2BGR);
        normaliseImage(fitImage({swapped.empty() ? frames[frame] : swapped}, feeding.preprocessing),
                       feeding.preprocessing, std::span(inputs).subspan(frame * values, values));
    }
    return inputs;
}

} // namespace

void scaleLayer(std::span<const float> values, float lowest, float highest, std::span<float> scaled)
{
    Eigen::Map<Eigen::ArrayXf> result(scaled.data(), std::ssize(values));
    if (highest > lowest)
        result = (Eigen::Map<const Eigen::ArrayXf>(values.data(), std::ssize(values)) - lowest) /
                 (highest - lowest);
    else
        result.setZero();
}

SteeringModel::SteeringModel(const OpenedModel &model, Preprocessing preprocessing,
                             const ModelOptions &options)
    : m_feeding{std::move(preprocessing), options.swapsRedAndBlue}
    , m_options(options)
{
    m_feeding.preprocessing.crop = {};
    m_feeding.preprocessing.applyExif = false;
    RunRequest request{m_feeding.preprocessing.shape, options.output, {returnedOutput}, threadBudget()};
    m_layers = findNeuronLayers(model, request, options.neuronPerPosition);
    for (const NeuronLayer &layer : m_layers) {
        m_neuronCount += layer.neurons;
        // Scaling and averaging commute, so the runtime need not hand over the whole output.
        for (const Reading reading : layer.isAveraged
                                         ? std::vector{Reading::Mean, Reading::Lowest, Reading::Highest}
                                         : std::vector{Reading::Values})
            request.layers.push_back(readingName(layer.name, reading));
    }
    m_runner = model.model->createRunner(request);
    checkOutput(model, m_runner->info().layerDimensions.front(), options.outputIndex);
}

SteeringModel::Answers SteeringModel::run(std::span<const cv::Mat> frames, const Feeding &feeding) const
{
    const int count = int(frames.size());
    Batch batch;
    infer(*m_runner, inputsFor(frames, feeding), count, batch);

    Answers answers{.neurons = RowMatrix(count, m_neuronCount)};
    for (int frame = 0; frame < count; ++frame) {
        auto reading = batch.layers.begin();
        const float angle = (*reading++)(frame, m_options.outputIndex.value_or(0));
        bool isFinite = std::isfinite(angle);
        float *scaled = answers.neurons.row(frame).data();
        for (const NeuronLayer &layer : m_layers) {
            const auto values = (*reading++).row(frame);
            const float lowest = (layer.isAveraged ? (*reading++).row(frame) : values).minCoeff();
            const float highest = (layer.isAveraged ? (*reading++).row(frame) : values).maxCoeff();
            isFinite = isFinite && std::isfinite(values.sum() + highest - lowest);
            scaleLayer({values.data(), std::size_t(layer.neurons)}, lowest, highest,
                       {scaled, std::size_t(layer.neurons)});
            scaled += layer.neurons;
        }
        answers.angles.push_back(isFinite ? angle : NAN);
    }
    return answers;
}

} // namespace latentlens::steering
