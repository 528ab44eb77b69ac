#include "plugins/relations/subjects/Ocean.h"

#include "core/base/Matrix.h"
#include "core/base/Random.h"

namespace latentlens::relations {
namespace {

enum InputName { Level, Times, Rows, Columns, Gravity, Coriolis };

constexpr int times = 30;
constexpr int rows = 10;
constexpr int columns = 20;

Block evenlySpaced(int count, double spacing)
{
    return {{count}, Eigen::VectorXd::LinSpaced(count, 0, (count - 1) * spacing)};
}

double spacingOf(const Block &coordinates)
{
    const Eigen::Index last = coordinates.values.size() - 1;
    return (coordinates.values[last] - coordinates.values[0]) / double(last);
}

} // namespace

Ocean::Ocean(bool isCyclic)
    : Subject(isCyclic ? cyclicName : noncyclicName, {.inputs = {{"eta", {times, rows, columns}},
                                                                 {"t", {times}},
                                                                 {"y", {rows}},
                                                                 {"x", {columns}},
                                                                 {"G"},
                                                                 {"F"}},
                                                      .anyShape = true})
    , m_isCyclic(isCyclic)
{
}

Samples Ocean::draw(int count, std::uint64_t seed, Progress &) const
{
    Samples samples(count, Sample{{{times, rows, columns}, Eigen::VectorXd::Zero(times * rows * columns)},
                                  evenlySpaced(times, 86'400),
                                  evenlySpaced(rows, 25'000),
                                  evenlySpaced(columns, 20'000),
                                  {{}, Eigen::VectorXd::Constant(1, 9.81)},
                                  {{}, Eigen::VectorXd::Constant(1, 7.292e-5)}});
    for (int sample = 0; sample < count; ++sample) {
        RandomStream random(seed, sample);
        for (double &metres : samples[sample][Level].values)
            metres = random.uniform() - 0.5;
    }
    return samples;
}

Output Ocean::energy(const Sample &sample) const
{
    const Block &level = sample[Level];
    const int height = level.shape[1];
    const int width = level.shape[2];
    const double ratio = sample[Gravity].values[0] / sample[Coriolis].values[0];
    const double uFactor = ratio / spacingOf(sample[Rows]);
    const double vFactor = ratio / spacingOf(sample[Columns]);
    const int lost = m_isCyclic ? 0 : 1;
    Output energies(level.shape[0]);
    for (int time = 0; time < level.shape[0]; ++time) {
        const Eigen::Map<const RowMatrixD> eta(level.values.data() + time * height * width, height, width);
        double alongY = (eta.bottomRows(height - 1) - eta.topRows(height - 1)).squaredNorm();
        double alongX = (eta.rightCols(width - 1) - eta.leftCols(width - 1)).squaredNorm();
        if (m_isCyclic) {
            alongY += (eta.row(0) - eta.row(height - 1)).squaredNorm();
            alongX += (eta.col(0) - eta.col(width - 1)).squaredNorm();
        }
        energies[time] = (uFactor * uFactor * alongY / ((height - lost) * width) +
                          vFactor * vFactor * alongX / (height * (width - lost))) /
                         2;
    }
    return energies;
}

std::vector<Output> Ocean::compute(std::span<const Sample> samples, Progress &)
{
    std::vector<Output> outputs;
    outputs.reserve(samples.size());
    for (const Sample &sample : samples)
        outputs.push_back(energy(sample));
    return outputs;
}

} // namespace latentlens::relations
