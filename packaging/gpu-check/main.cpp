// Compares the LibTorch back end on CUDA with the same on the CPU. docs/gpu.md describes it.
#include "core/model/Learner.h"
#include "packaging/gpu-check/ModelFiles.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <future>
#include <optional>
#include <thread>

namespace latentlens::gpucheck {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using Values = std::vector<float>;

/// Single precision stays well below this, and TF32 does not.
constexpr double tolerance = 1e-4;
constexpr DeviceChoice cpu{DeviceChoice::Kind::Cpu};

struct Options
{
    bool isQuick = false;
    bool requiresGpu = false;
    int gpuIndex = 0;
};

struct Subject
{
    std::string name;
    fs::path file;
    ModelFormat format;
    ImageShape input;
    std::string layer;
};

double secondsSince(Clock::time_point start)
{
    return std::chrono::duration<double>(Clock::now() - start).count();
}

/// As a share of the largest expected value.
double difference(const Values &actual, const Values &expected)
{
    double most = 0;
    double largest = 0;
    for (std::size_t index = 0; index < expected.size(); ++index) {
        const double error = std::abs(actual.at(index) - expected[index]);
        most = std::isnan(error) ? INFINITY : std::max(most, error);
        largest = std::max<double>(largest, std::abs(expected[index]));
    }
    return most / largest;
}

/// The logits, followed by the one layer.
Values runOnce(Runner &runner, std::span<const float> images, ImageShape input)
{
    const RunnerInfo &info = runner.info();
    const std::size_t count = images.size() / input.values();
    Values results(count * (info.classCount + info.layerDimensions.at(0)));
    const std::span<float> layer = std::span(results).subspan(count * info.classCount);
    runner.run(images, int(count), std::span(results).first(count * info.classCount), {&layer, 1});
    return results;
}

class Check
{
public:
    Check(Backend &backend, const Options &options)
        : m_backend(backend)
        , m_options(options)
    {
        try {
            const DeviceChoice choice{DeviceChoice::Kind::Cuda, options.gpuIndex};
            backend.createNeighbourEngine(choice);
            m_gpu = choice;
        } catch (const std::exception &error) {
            std::printf("No GPU, so only the CPU side is checked. %s\n", error.what());
            m_failures += options.requiresGpu;
        }
    }

    void model(const Subject &subject)
    {
        const ImageShape input = subject.input;
        const auto runnerOn = [&](DeviceChoice device) {
            const int threads = int(std::max(1U, std::thread::hardware_concurrency()));
            return m_backend.open(subject.file, subject.format, device, {})
                ->createRunner({input, "", {subject.layer}, threads});
        };
        const Values images = randomValues(7 * input.values(), 1);
        const auto onCpu = runnerOn(cpu);
        const Values expected = runOnce(*onCpu, images, input);
        const auto logits = [&](Values all, int count) {
            all.resize(std::size_t(count) * onCpu->info().classCount);
            return all;
        };
        std::printf("%s\n", subject.name.c_str());
        verdict(
            "CPU, an image alone against in a batch",
            difference(expected, logits(runOnce(*onCpu, std::span(images).first(input.values()), input), 1)));
        if (subject.format == ModelFormat::TorchScript)
            verdict("CPU against LibTorch's own executor",
                    difference(expected, scriptedLogits(subject.file, images)));
        const double cpuRate = underLoad(*onCpu, input);
        if (!m_gpu)
            return;
        const auto onGpu = runnerOn(*m_gpu);
        const Values actual = runOnce(*onGpu, images, input);
        verdict("CUDA against CPU, logits", difference(actual, logits(expected, 7)));
        const auto layer = [&](const Values &all) {
            return Values(all.begin() + std::ssize(logits(all, 7)), all.end());
        };
        verdict("CUDA against CPU, layer " + subject.layer, difference(layer(actual), layer(expected)));
        std::printf("  CUDA is %.1f times as fast\n", underLoad(*onGpu, input) / cpuRate);
    }

    void neighbours(int dimensions)
    {
        constexpr int k = 8;
        const int queryCount = m_options.isQuick ? 300 : 5000;
        const int referenceCount = m_options.isQuick ? 5000 : 70'000;
        const Values queries = randomValues(std::size_t(queryCount) * dimensions, 2);
        const Values references = randomValues(std::size_t(referenceCount) * dimensions, 3);
        const auto distance = [&](int query, int row) {
            double sum = 0;
            for (int axis = 0; axis < dimensions; ++axis)
                sum +=
                    std::pow(queries[query * dimensions + axis] - references.at(row * dimensions + axis), 2);
            return float(sum);
        };
        std::printf("Neighbours, %d against %d in %d dimensions\n", queryCount, referenceCount, dimensions);
        Values exact;
        for (int query = 0; query < 20; ++query) {
            Values all(referenceCount);
            std::ranges::generate(all, [&, row = 0]() mutable { return distance(query, row++); });
            std::ranges::partial_sort(all, all.begin() + k);
            exact.insert(exact.end(), all.begin(), all.begin() + k);
        }
        const auto search = [&](DeviceChoice device, const std::string &name) {
            std::vector<std::int32_t> rows(std::size_t(queryCount) * k);
            Values distances(rows.size());
            const auto start = Clock::now();
            m_backend.createNeighbourEngine(device)->propose(queries, references, dimensions, k, rows,
                                                             distances, Progress::none());
            std::printf("  %s: %.3f s\n", name.c_str(), secondsSince(start));
            verdict(name + " against an exact search", difference(distances, exact));
            Values ofRows(rows.size());
            for (int index = 0; index < std::ssize(rows); ++index)
                ofRows[index] = distance(index / k, rows[index]);
            verdict(name + ", rows against their distances", difference(distances, ofRows));
            return distances;
        };
        const Values expected = search(cpu, "CPU, one thread");
        if (m_gpu)
            verdict("CUDA against CPU", difference(search(*m_gpu, "CUDA"), expected));
    }

    /// Without dropout, since each device has its own random numbers.
    void training(TrainingBackend &backend, const char *architecture, ImageShape input)
    {
        const std::vector rows{0, 1, 2, 3};
        const Examples examples{input, randomValues(rows.size() * input.values(), 4), rows};
        const TrainingRecipe recipe{{architecture, {}, false, input, int(rows.size()), {.dropout = 0}},
                                    {.optimiser = TrainingSettings::Optimiser::Sgd}};
        const auto learnerOn = [&](DeviceChoice device) {
            return backend.createLearner(recipe, ModelFormat::TorchScript, device);
        };
        const auto afterAStep = [&](Learner &learner) {
            learner.step(examples, rows, 0.001, 0);
            return learner.predict(examples.images);
        };
        std::printf("Training %s\n", architecture);
        const auto first = learnerOn(cpu);
        afterAStep(*first);
        const std::string state = first->state();
        const Values expected = afterAStep(*first);
        const auto resumed = [&](DeviceChoice device) {
            const auto learner = learnerOn(device);
            learner->restore(state);
            return difference(afterAStep(*learner), expected);
        };
        verdict("CPU, a step from a checkpoint", resumed(cpu));
        if (m_gpu)
            verdict("CUDA against CPU, a step from a checkpoint", resumed(*m_gpu));
    }

    int finish() const
    {
        std::puts(m_failures ? "FAILED." : m_gpu ? "Passed." : "Passed on the CPU. CUDA was not checked.");
        return m_failures ? 1 : 0;
    }

private:
    void verdict(const std::string &what, double error)
    {
        const bool passes = error <= tolerance;
        m_failures += !passes;
        std::printf("  %-52s %.1e  %s\n", what.c_str(), error, passes ? "ok" : "FAILED");
    }

    /// Images a second with every stream busy. Each stream has its own images, so a shared buffer would show.
    double underLoad(Runner &runner, ImageShape input)
    {
        const RunnerInfo &info = runner.info();
        std::vector<std::pair<Values, Values>> batches;
        for (int stream = 0;
             stream < (m_options.isQuick ? std::min(info.parallelBatches, 3) : info.parallelBatches);
             ++stream) {
            const Values images = randomValues(info.batchSize * input.values(), 10 + stream);
            batches.emplace_back(images, runOnce(runner, images, input));
        }
        const auto start = Clock::now();
        std::atomic<long> done = 0;
        const auto keepBusy = [&](const std::pair<Values, Values> &batch) {
            double worst = 0;
            do {
                worst = std::max(worst, difference(runOnce(runner, batch.first, input), batch.second));
                done += info.batchSize;
            } while (secondsSince(start) < (m_options.isQuick ? 0.1 : 2));
            return worst;
        };
        std::vector<std::future<double>> streams;
        streams.reserve(batches.size());
        for (const auto &batch : batches)
            streams.push_back(std::async(std::launch::async, keepBusy, std::cref(batch)));
        double worst = 0;
        for (std::future<double> &stream : streams)
            worst = std::max(worst, stream.get());
        const double rate = double(done) / secondsSince(start);
        std::printf("  %s: %.0f images a second, in %zu streams of %d\n", info.device.c_str(), rate,
                    streams.size(), info.batchSize);
        verdict("All streams at once against one at a time", worst);
        return rate;
    }

    Backend &m_backend;
    Options m_options;
    std::optional<DeviceChoice> m_gpu;
    int m_failures = 0;
};

Options parseOptions(std::span<char *> words)
{
    Options options;
    for (const std::string_view word : words) {
        if (word == "--quick")
            options.isQuick = true;
        else if (word == "--require-gpu")
            options.requiresGpu = true;
        else if (!word.empty() && word.size() < 3 && word.find_first_not_of("0123456789") == word.npos)
            options.gpuIndex = std::stoi(std::string(word));
        else
            throw std::runtime_error("Usage: gpu-check.sh [--quick] [--require-gpu] [GPU_INDEX]");
    }
    return options;
}

template <typename Interface>
Interface &load(const char *symbol)
{
    void *library = ::dlopen(BACKEND_FILE, RTLD_NOW);
    void *entry = library ? ::dlsym(library, symbol) : nullptr;
    if (!entry)
        throw std::runtime_error(::dlerror());
    return *reinterpret_cast<Interface *(*)()>(entry)();
}

int run(const Options &options, const fs::path &folder)
{
    Check check(load<Backend>("latentlensBackend"), options);
    const auto builtIn = [&](const libtorch::Architecture &architecture, ImageShape input,
                             const char *layer) {
        writeWeights(architecture, folder / architecture.name);
        check.model({architecture.name, folder / architecture.name, ModelFormat::Safetensors, input, layer});
    };
    const int side = options.isQuick ? 48 : 224;
    builtIn(libtorch::leNet5(1, 10), {1, 28, 28}, "conv2");
    builtIn(libtorch::spatialTransformer(43), {3, 32, 32}, "bn2");
    builtIn(libtorch::resNet(18, 3, 1000), {3, side, side}, "layer4.1.conv2");
    writeScriptedModel(folder / "scripted.pt");
    check.model({"TorchScript with attention", folder / "scripted.pt", ModelFormat::TorchScript,
                 scriptedInput, "conv2d"});
    auto &training = load<TrainingBackend>("latentlensTrainingBackend");
    check.training(training, "lenet5", {1, 28, 28});
    check.training(training, "stn", {3, 32, 32});
    check.neighbours(10);
    check.neighbours(options.isQuick ? 64 : 512);
    return check.finish();
}

} // namespace
} // namespace latentlens::gpucheck

int main(int argc, char **argv)
{
    using namespace latentlens::gpucheck;
    std::string folder = fs::temp_directory_path() / "latentlens-gpu-check-XXXXXX";
    if (!::mkdtemp(folder.data())) {
        std::perror(folder.c_str());
        return 2;
    }
    int status = 2;
    try {
        status = run(parseOptions({argv + 1, argv + argc}), folder);
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s\n", error.what());
    }
    fs::remove_all(folder);
    return status;
}
