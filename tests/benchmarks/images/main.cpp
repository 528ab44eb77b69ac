// Usage: benchmark-images PATH [bilinear|bicubic]
//
// Prints the CPU seconds that it takes to open, hash, read and preprocess a set. With a filter, images are
// scaled to 256 and cropped to 224. With "open" in its place, nothing is read.

#include "core/base/Error.h"
#include "core/data/OpenDataset.h"
#include "core/data/Preprocess.h"

#include <cstdio>
#include <ctime>

using namespace latentlens;

namespace {

void timeSet(const std::filesystem::path &path, std::string_view mode)
{
    auto stage = [previous = std::clock()] mutable {
        const std::clock_t before = std::exchange(previous, std::clock());
        std::printf("%f ", double(previous - before) / CLOCKS_PER_SEC);
    };

    const std::shared_ptr<const Dataset> set = openDataset(path);
    stage();
    if (mode == "open")
        return;
    set->contentHash(Progress::none());
    stage();

    Preprocessing steps{.shape = set->info().imageShape, .mean = {0.45}, .deviation = {0.25}};
    if (!mode.empty()) {
        steps.shorterSide = 256;
        steps.shape = {3, 224, 224};
        if (mode == "bicubic")
            steps.interpolation = Preprocessing::Interpolation::Bicubic;
    }
    const auto &images = dynamic_cast<const ImageDataset &>(*set);
    std::vector<float> input(steps.shape.values());
    for (std::int64_t sample = 0; sample < set->size(); ++sample)
        normaliseImage(fitImage(images.image(sample), steps), steps, input);
    stage();
}

} // namespace

int main(int argc, char **argv)
{
    try {
        timeSet(argc > 1 ? argv[1] : "", argc > 2 ? argv[2] : "");
    } catch (...) {
        std::fprintf(stderr, "%s\n", currentError().what());
        return 2;
    }
    return 0;
}
