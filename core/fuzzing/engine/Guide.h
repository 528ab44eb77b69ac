#pragma once

#include "core/base/Random.h"
#include "core/data/transforms/Transformations.h"
#include "core/fuzzing/engine/LatentMap.h"
#include "core/fuzzing/engine/StateArchive.h"

#include <array>
#include <memory>

namespace latentlens {

inline constexpr int mostSteps = 3;

/// A correctly classified image to fuzz. It is rebuilt from its seed when its turn comes, so it holds no
/// pixels.
struct Entry
{
    int seed = 0;
    int depth = 0;
    std::array<Step, mostSteps> steps;
    Position position;

    std::span<const Step> recipe() const { return std::span(steps).first(depth); }
};

/// A candidate that is still classified correctly, and that can take a further step.
struct Survivor
{
    Entry entry;
    bool addsCoverage = false;
};

/// Keeps the queue. It is asked for a round's entries, and then told of their candidates in the same order.
class Guide
{
public:
    virtual ~Guide() = default;

    virtual Entry next(RandomStream &random) = 0;
    virtual void learn(const Entry &parent, std::span<const Survivor> survivors, RandomStream &random) = 0;
    virtual void noteCase(int /*label*/, float /*distance*/) {}
    virtual void archive(StateArchive &state) = 0;
};

/// DeepHunter's: queues what adds coverage, and walks the queue in a cycle.
std::unique_ptr<Guide> coverageGuide(std::vector<Entry> seeds);
/// The baseline: queues one survivor at random, and takes it next.
std::unique_ptr<Guide> randomGuide(std::vector<Entry> seeds);
/// The plain baseline: takes the seeds, and of their survivors one, by the lowest margin.
std::unique_ptr<Guide> marginGuide(std::vector<Entry> seeds);
/// Starts from the seeds that overlap most with another class, and follows their survivors outwards. The
/// labels are by Entry::seed, and the map must outlive the guide. To save calls, it follows them towards the
/// nearest other class instead, and every fourth seed is a confident one.
std::unique_ptr<Guide> dispersionGuide(std::vector<Entry> seeds, std::span<const int> labels,
                                       const LatentMap &map, bool savesCalls = false);

} // namespace latentlens
