#include "plugins/history/study/Suites.h"

#include "core/base/Parallel.h"
#include "core/base/Random.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace latentlens::history {
namespace {

constexpr double relevantShare = 0.9;

/// Classes of lineages. A suite takes at most one member of each.
using Pool = std::vector<std::vector<int>>;

std::vector<int> lineagesIn(const Timeline &timeline, int version, Population population)
{
    std::vector<int> lineages;
    for (std::size_t index = 0; index < timeline.lineageOf[version].size(); ++index) {
        if (population == Population::All ||
            timeline.versions[version].mutants[index].outcome != Outcome::Unusable)
            lineages.push_back(timeline.lineageOf[version][index]);
    }
    return lineages;
}

Pool poolOf(const Timeline &timeline, int version)
{
    Pool pool = timeline.subsumption[version].classes;
    for (std::vector<int> &members : pool) {
        for (int &member : members)
            member = timeline.lineageOf[version][member];
    }
    if (!timeline.versions[version].hasFullMatrix) {
        for (const int lineage : lineagesIn(timeline, version, Population::Usable))
            pool.push_back({lineage});
    }
    return pool;
}

std::size_t sizeOf(const Pool &pool, double share)
{
    return std::clamp<std::size_t>(std::lround(share * double(pool.size())), 1, pool.size());
}

/// One member of each class, in a random order.
std::vector<int> shuffledMembers(const Pool &pool, RandomStream &random)
{
    std::vector<int> members;
    members.reserve(pool.size());
    for (const std::vector<int> &equals : pool)
        members.push_back(equals[random.below(std::uint32_t(equals.size()))]);
    random.shuffle(std::span(members));
    return members;
}

Draws drawSuites(const Timeline &timeline, int start, const Pool &pool, const Sampling &sampling,
                 Progress &progress)
{
    Draws draws{int(pool.size()), std::vector<Suite>(sampling.repetitions)};
    parallelFor(sampling.repetitions, 1, [&](std::int64_t draw, std::int64_t) {
        progress.step("Drawing suites", draw, sampling.repetitions);
        RandomStream random(sampling.seed, draw + 1);
        std::vector<int> members = shuffledMembers(pool, random);
        members.resize(sizeOf(pool, std::lerp(sampling.leastShare, sampling.mostShare, random.uniform())));
        members.shrink_to_fit();
        draws.suites[draw] = followSuite(timeline, start, std::move(members));
    });
    std::ranges::stable_sort(draws.suites, std::greater(), &Suite::meanStanding);
    return draws;
}

/// The members with the highest merit. Chance breaks ties, so that no file is favoured by its name.
template <typename Merit>
std::vector<int> bestOf(const Pool &pool, std::size_t size, std::uint64_t seed, Merit merit)
{
    std::vector<int> members;
    members.reserve(pool.size());
    for (const std::vector<int> &equals : pool)
        members.push_back(std::ranges::max(equals, {}, merit));
    RandomStream(seed).shuffle(std::span(members));
    std::ranges::stable_sort(members, std::greater(), merit);
    members.resize(size);
    std::ranges::sort(members);
    return members;
}

} // namespace

double Suite::meanStanding() const
{
    return std::accumulate(standing.begin(), standing.end(), 0.0) / double(standing.size());
}

double Suite::drift() const
{
    double sum = 0;
    for (const double later : score)
        sum += (later - score.front()) * (later - score.front());
    return score.size() > 1 ? sum / double(score.size() - 1) : NAN;
}

int Suite::relevanceTime() const
{
    return int(std::ranges::find_if(standing, [](double share) { return share < relevantShare; }) -
               standing.begin());
}

Suite followSuite(const Timeline &timeline, int start, std::vector<int> members)
{
    const std::vector<double> zeros(timeline.versions.size() - start);
    Suite suite{start, std::move(members), zeros, zeros, zeros};
    std::vector<double> usable = zeros;
    for (const int member : suite.members) {
        const Lineage &lineage = timeline.lineages[member];
        for (int version = start; version <= lineage.last(); ++version) {
            const Mutation &mutant = timeline.mutant(lineage, version);
            ++suite.standing[version - start];
            usable[version - start] += mutant.outcome != Outcome::Unusable;
            suite.score[version - start] += mutant.isKilled();
        }
    }
    for (std::size_t step = 0; step < zeros.size(); ++step) {
        suite.scoreOfStanding[step] = suite.score[step] / usable[step];
        suite.score[step] /= double(suite.members.size());
        suite.standing[step] /= double(suite.members.size());
    }
    return suite;
}

Suite wholeSuite(const Timeline &timeline, int start, Population population)
{
    return followSuite(timeline, start, lineagesIn(timeline, start, population));
}

double Draws::relevanceRatio(const Suite &suite) const
{
    std::vector<int> times;
    times.reserve(suites.size());
    for (const Suite &draw : suites)
        times.push_back(draw.relevanceTime());
    std::ranges::sort(times);
    const int upper = times[times.size() / 2];
    const double median = (times[(times.size() - 1) / 2] + upper) / 2.0;
    return upper == std::ssize(suite.standing) ? NAN : suite.relevanceTime() / median;
}

std::optional<SuiteChoice> selectInHindsight(const Timeline &timeline, int start, const Sampling &sampling,
                                             Progress &progress)
{
    const Pool pool = poolOf(timeline, start);
    if (pool.empty())
        return std::nullopt;
    Draws draws = drawSuites(timeline, start, pool, sampling, progress);
    const auto lastVersion = [&](int lineage) { return timeline.lineages[lineage].last(); };
    Suite longest = followSuite(timeline, start,
                                bestOf(pool, draws.typical().members.size(), sampling.seed, lastVersion));
    return SuiteChoice{std::move(draws), std::move(longest)};
}

std::optional<SuiteChoice> selectLasting(const Timeline &timeline, int version, double share,
                                         Sampling sampling, Progress &progress)
{
    const Pool pool = poolOf(timeline, version);
    if (pool.empty())
        return std::nullopt;
    sampling.leastShare = sampling.mostShare = share;
    const auto age = [&](int lineage) { return version - timeline.lineages[lineage].first; };
    return SuiteChoice{drawSuites(timeline, version, pool, sampling, progress),
                       followSuite(timeline, version, bestOf(pool, sizeOf(pool, share), sampling.seed, age))};
}

} // namespace latentlens::history
