#include "core/base/Random.h"
#include "core/mutation/faults/Injection.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace latentlens::mutation {
namespace {

/// As a share of the deviation of the image's own pixels.
constexpr double noiseStrength = 0.3;

using Rows = std::vector<int>;

int positionOf(const std::vector<std::string> &names, const std::string &name)
{
    return int(std::ranges::find(names, name) - names.begin());
}

Rows drawn(Rows rows, double share, RandomStream &random)
{
    random.shuffle(std::span(rows));
    rows.resize(shareOf(share, rows.size()));
    std::ranges::sort(rows);
    return rows;
}

std::vector<Rows> rowsByClass(const Examples &examples, int classCount)
{
    std::vector<Rows> rows(classCount);
    for (int row = 0; row < examples.size(); ++row)
        rows[examples.labels[row]].push_back(row);
    return rows;
}

void addNoise(Examples &examples, double share, RandomStream &random)
{
    Rows all(examples.size());
    std::iota(all.begin(), all.end(), 0);
    for (const int row : drawn(std::move(all), share, random)) {
        const std::span<float> pixels = examples.image(row);
        const double mean = std::reduce(pixels.begin(), pixels.end(), 0.0) / double(pixels.size());
        double squares = 0;
        for (const float pixel : pixels)
            squares += (pixel - mean) * (pixel - mean);
        const double sigma = noiseStrength * std::sqrt(squares / double(pixels.size()));
        for (float &pixel : pixels)
            pixel += float(sigma * random.normal());
    }
}

void removeSamples(Examples &examples, const std::vector<Rows> &classes, double share, RandomStream &random)
{
    Rows kept;
    for (const Rows &rows : classes)
        std::ranges::set_difference(rows, drawn(rows, share, random), std::back_inserter(kept));
    std::ranges::sort(kept);
    Examples rest{examples.shape};
    rest.append(examples, kept);
    examples = std::move(rest);
}

void overlapClasses(Examples &examples, const std::vector<Rows> &classes, double share, RandomStream &random)
{
    std::vector<int> bySize(classes.size());
    std::iota(bySize.begin(), bySize.end(), 0);
    std::ranges::stable_sort(bySize, std::greater(), [&](int index) { return classes[index].size(); });
    Examples copies{examples.shape};
    copies.append(examples, drawn(classes[bySize[0]], share, random));
    examples.images.append_range(copies.images);
    examples.labels.insert(examples.labels.end(), copies.labels.size(), bySize[1]);
}

} // namespace

TrainingRecipe withFault(TrainingRecipe recipe, const Fault &fault)
{
    TrainingSettings &settings = recipe.settings;
    NetworkChanges &changes = recipe.network.changes;
    switch (fault.op) {
    case Operator::SmallerBatch:
    case Operator::LargerBatch:
        settings.batchSize = int(fault.value);
        break;
    case Operator::LowerLearningRate:
    case Operator::HigherLearningRate:
        settings.learningRate = fault.value;
        break;
    case Operator::Optimiser:
        settings.optimiser = TrainingSettings::Optimiser(positionOf(optimiserNames(), fault.word));
        break;
    case Operator::NoZeroGrad:
        settings.clearsGradients = false;
        break;
    case Operator::NoStep:
        settings.stepsOptimiser = false;
        break;
    case Operator::Activation:
        changes.activation = NetworkChanges::Activation(positionOf(activationNames(), fault.word));
        break;
    case Operator::LayerSize:
        changes.widths[fault.word] = int(fault.value);
        break;
    case Operator::NoBias:
        changes.withoutBias.insert(fault.word);
        break;
    case Operator::Dropout:
        changes.dropout = fault.value;
        break;
    default:
        break;
    }
    return recipe;
}

void injectFault(Examples &examples, int classCount, const Fault &fault, std::uint64_t seed)
{
    RandomStream random(seed, std::uint64_t(fault.op));
    const std::vector<Rows> classes = rowsByClass(examples, classCount);
    if (fault.op == Operator::NoisyData) {
        addNoise(examples, fault.value, random);
    } else if (fault.op == Operator::RemoveSamples) {
        removeSamples(examples, classes, fault.value, random);
    } else if (fault.op == Operator::ClassOverlap) {
        overlapClasses(examples, classes, fault.value, random);
    } else if (fault.op == Operator::WrongLabels) {
        for (const int row : drawn(classes[fault.classIndex], fault.value, random))
            examples.labels[row] = (fault.classIndex + 1 + int(random.below(classCount - 1))) % classCount;
    }
}

} // namespace latentlens::mutation
