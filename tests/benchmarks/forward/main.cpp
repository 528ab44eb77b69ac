// benchmark-forward MODEL COUNT THREADS [SIDE]: times our back end's forward passes alone, on ready inputs.
// They are grey and 28 x 28, or else in colour with that side.

#include "core/base/Parallel.h"
#include "core/base/Random.h"
#include "core/base/Timing.h"
#include "core/model/OpenModel.h"

#include <algorithm>
#include <iostream>

using namespace latentlens;

int main(int argc, char **argv)
{
    if (argc != 4 && argc != 5)
        return 2;
    const std::int64_t count = std::stoll(argv[2]);
    setThreadBudget(std::stoi(argv[3]));
    const ImageShape shape =
        argc == 5 ? ImageShape{3, std::stoi(argv[4]), std::stoi(argv[4])} : ImageShape{1, 28, 28};
    const auto runner = openModel(argv[1], {DeviceChoice::Kind::Cpu})
                            .model->createRunner({.input = shape, .threads = threadBudget()});
    std::vector<float> images(count * shape.values());
    std::ranges::generate(images, [random = RandomStream(0)]() mutable { return float(random.uniform()); });
    const int classes = runner->info().classCount;
    std::vector<float> logits(count * classes);

    const Stopwatch clock;
    parallelFor(count, runner->info().batchSize, [&](std::int64_t begin, std::int64_t end) {
        runner->run(std::span(images).subspan(begin * shape.values(), (end - begin) * shape.values()),
                    int(end - begin), std::span(logits).subspan(begin * classes, (end - begin) * classes),
                    {});
    });
    std::cout << "{\"seconds\": " << clock.seconds() << "}\n";
}
