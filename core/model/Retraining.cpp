#include "core/base/Error.h"
#include "core/base/Random.h"
#include "core/model/JsonFields.h"
#include "core/model/Learner.h"
#include "core/model/ModelFile.h"
#include "core/model/Readings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace latentlens {
namespace {

constexpr DeviceChoice cpu{DeviceChoice::Kind::Cpu};
constexpr const char *returnLogitsAlone = "Save it so that it returns the logits alone.";

std::optional<TrainingRecipe> storedRecipe(const OpenedModel &model)
{
    const Json metadata = Json::parse(model.model->info().metadata, nullptr, false);
    if (!metadata.is_object() || !metadata.contains("training"))
        return std::nullopt;
    try {
        return recipeFromJson(metadata["training"].dump());
    } catch (const Error &) {
        return std::nullopt; // Another tool's notes, under the same key.
    }
}

/// Some random images, and the model's logits for them.
class Probe
{
public:
    Probe(const OpenedModel &model, ImageShape input, int outputs)
        : m_examples{input, std::vector<float>(count * input.values())}
        , m_outputs(outputs)
    {
        RandomStream random(0);
        for (float &value : m_examples.images)
            value = float(random.normal());
        if (outputs == 1)
            m_examples.targets.resize(count);
        else
            m_examples.labels.resize(count);
        const auto runner = model.model->createRunner({.input = input, .layers = {returnedOutput}});
        m_logits.resize(std::size_t(count) * runner->info().classCount);
        std::vector<float> returned(m_logits.size());
        runner->run(m_examples.images, count, m_logits, std::array{std::span(returned)});
        if (outputs == 1)
            m_logits = returned;
    }

    /// Logits that differ by a constant are the same to a softmax.
    bool isMatchedBy(Learner &learner) const
    {
        const std::vector<float> own = learner.predict(m_examples.images);
        if (own.size() != m_logits.size())
            return false;
        constexpr float underflow = -60;
        float largest = 1e-3F;
        float difference = 0;
        for (std::size_t first = 0; first < own.size(); first += m_outputs) {
            const auto shift = [&](const std::vector<float> &logits) {
                return m_outputs == 1 ? 0 : std::ranges::max(std::span(logits).subspan(first, m_outputs));
            };
            const float wantedShift = shift(m_logits);
            const float ownShift = shift(own);
            for (std::size_t index = first; index < first + m_outputs; ++index) {
                const float wanted = std::max(underflow, m_logits[index] - wantedShift);
                largest = std::max(largest, std::abs(wanted));
                difference =
                    std::max(difference, std::abs(wanted - std::max(underflow, own[index] - ownShift)));
            }
        }
        return difference <= 1e-3F * largest;
    }

    /// With two sizes of batch, since a trace may have fixed one.
    void trySteps(Learner &learner) const
    {
        learner.step(m_examples, std::array{0, 1}, 0, 0);
        learner.step(m_examples, std::array{0, 1, 2}, 0, 0);
    }

private:
    static constexpr int count = 3;

    Examples m_examples;
    int m_outputs;
    std::vector<float> m_logits;
};

std::optional<NetworkChoice> matchingBuiltIn(NetworkChoice choice, const OpenedModel &model,
                                             const std::optional<TrainingRecipe> &stored, const Probe &probe)
{
    const auto matches = [&] {
        try {
            return probe.isMatchedBy(*createLearner({choice}, cpu));
        } catch (const Error &) {
            return false;
        }
    };
    if (stored && !stored->network.architecture.empty()) {
        choice.architecture = stored->network.architecture;
        choice.changes = stored->network.changes;
        if (matches())
            return choice;
    }
    choice.changes = {.pooling = model.model->info().pooling == "max" ? "max" : "",
                      .alignCorners = model.model->info().alignCorners};
    // Counting layers is far quicker than building a network to compare with.
    const auto convolutions = [](const auto &layers) {
        return std::ranges::count_if(layers, [](const auto &layer) { return layer.kind == "conv2d"; });
    };
    const auto found = convolutions(model.model->layers({.input = choice.input}));
    for (const BuiltInNetworkInfo &network : builtInNetworks()) {
        choice.architecture = network.name;
        try {
            if (convolutions(describeNetwork(choice)) <= found && matches())
                return choice;
        } catch (const Error &) {
            continue; // It does not take images of this size.
        }
    }
    return std::nullopt;
}

} // namespace

Retraining planRetraining(const OpenedModel &model, ImageShape input, int outputs)
{
    const std::optional<TrainingRecipe> stored = storedRecipe(model);
    Retraining plan;
    if (stored && stored->settings.epochs > 0)
        plan.settings = stored->settings;
    try {
        const Probe probe(model, input, outputs);
        const NetworkChoice own{
            .source = model.file, .keepWeights = true, .input = input, .outputs = outputs};
        if (identifyModel(model.file) != ModelFormat::Onnx)
            plan.network = matchingBuiltIn(own, model, stored, probe);
        if (plan.network && !stored) {
            const auto network =
                std::ranges::find(builtInNetworks(), plan.network->architecture, &BuiltInNetworkInfo::name);
            plan.findings.push_back(
                {Finding::Severity::Note, "matched-built-in",
                 fmt::format(
                     "The built-in {} gives the model's outputs from its weights, so that is trained in its "
                     "place, with the built-in network's dropout, if any.",
                     network->title)});
        }
        if (!plan.network) {
            const auto learner = createLearner({own}, cpu);
            if (!probe.isMatchedBy(*learner))
                throw Error(Error::Kind::Model, model.file,
                            "Its first fitting output is neither its logits nor their softmax.",
                            returnLogitsAlone);
            probe.trySteps(*learner);
            plan.network = own;
        }
        plan.network->keepWeights = false;
    } catch (const Error &error) {
        plan.obstacle = error.cause();
        // No flag tells a training which of several outputs to learn from.
        plan.remedy = error.remedy().contains("--output") ? returnLogitsAlone : error.remedy();
    }
    return plan;
}

} // namespace latentlens
