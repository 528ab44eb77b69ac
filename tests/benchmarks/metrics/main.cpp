// benchmark-metrics FOLDER REPEATS TASK...
//
// Reads train and test, each as raw .vectors, .labels and .predictions, from the folder. For each task it
// prints the least time on two threads, and writes the result as raw floats to a file named after the task.
#include "core/base/Files.h"
#include "core/base/Parallel.h"
#include "core/metrics/Dispersion.h"
#include "core/metrics/LinearProjection.h"
#include "core/metrics/NeuronCoverage.h"
#include "core/metrics/Surprise.h"
#include "core/metrics/umap/Umap.h"

#include <fmt/format.h>

#include <chrono>
#include <map>

using namespace latentlens;

namespace {

using Result = std::vector<float>;

template <typename T>
std::vector<T> readValues(const std::string &path)
{
    const InputFile file(path);
    std::vector<T> values(file.size() / sizeof(T));
    file.read(0, std::as_writable_bytes(std::span(values)));
    return values;
}

struct Set
{
    explicit Set(const std::string &stem)
        : values(readValues<float>(stem + ".vectors"))
        , labels(readValues<int>(stem + ".labels"))
        , predictions(readValues<int>(stem + ".predictions"))
    {
    }

    int dimensions() const { return int(values.size() / labels.size()); }
    LabelledVectors view() const
    {
        return {Eigen::Map<const RowMatrix>(values.data(), std::ssize(labels), dimensions()), labels,
                predictions};
    }

    std::vector<float> values;
    std::vector<int> labels;
    std::vector<int> predictions;
};

Result flattened(const RowMatrix &matrix)
{
    return {matrix.data(), matrix.data() + matrix.size()};
}

/// The five criteria under dnn-tip's definitions, with the vectors as one layer.
Result coverages(const Set &test, const Set &train)
{
    using enum CoverageCriterion;
    NeuronRanges ranges;
    ranges.add(std::vector<LayerBlock>{{train.values, train.dimensions()}});
    Result shares;
    for (const CoverageCriterion criterion : {Nc, Kmnc, Nbc, Snac, Tknc}) {
        NeuronCoverage coverage(criterion, ranges, {.scaleLayers = false, .boundarySteps = 0});
        coverage.add(std::vector<LayerBlock>{{test.values, test.dimensions()}});
        shares.push_back(float(coverage.share()));
    }
    return shares;
}

Result dispersions(const Set &test, const Set &train)
{
    const int classCount = std::ranges::max(train.labels) + 1;
    const Centroids centroids = computeCentroids(train.view(), classCount, CentroidRule::AllSamples);
    const Result own = centroidDistances(test.view(), centroids);
    const Result trained = centroidDistances(train.view(), centroids);
    const SetDispersion dispersion = scoreDispersion(
        {own, test.labels, test.predictions}, {trained, train.labels, train.predictions}, classCount, 0);
    return {float(dispersion.overall.lscd)};
}

} // namespace

int main(int argc, char **argv)
try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    const std::string &folder = arguments.at(0);
    const Set train(folder + "/train");
    const Set test(folder + "/test");
    const std::map<std::string, std::function<Result()>> tasks{
        {"dsa", [&] { return distanceSurprise(test.view(), train.view()); }},
        {"lsa", [&] { return likelihoodSurprise(test.view(), train.view()); }},
        {"mdsa", [&] { return mahalanobisSurprise(test.view(), train.view()); }},
        {"coverage", [&] { return coverages(test, train); }},
        {"lscd", [&] { return dispersions(test, train); }},
        {"pca", [&] { return flattened(fitPca(train.view().vectors).axes); }},
        {"lda", [&] { return flattened(fitLda(train.view()).axes); }},
        {"umap", [&] { return flattened(fitUmap(train.view(), {}).coordinates); }}};

    setThreadBudget(2);
    for (const std::string &name : std::span(arguments).subspan(2)) {
        std::chrono::duration<double> least(HUGE_VAL);
        Result result;
        for (int repeat = std::stoi(arguments.at(1)); repeat > 0; --repeat) {
            const auto start = std::chrono::steady_clock::now();
            result = tasks.at(name)();
            least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
        }
        writeFile(std::filesystem::path(folder) / name,
                  {reinterpret_cast<const char *>(result.data()), result.size() * sizeof(float)});
        fmt::println("{} {}", name, least.count());
    }
} catch (const std::exception &error) {
    fmt::println(stderr, "{}", error.what());
    return 2;
}
