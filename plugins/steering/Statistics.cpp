#include "plugins/steering/Statistics.h"

#include "core/base/Parallel.h"
#include "core/metrics/Correlation.h"

#include <ranges>

namespace latentlens::steering {
namespace {

/// For each group, its rows' values.
using Samples = std::vector<std::vector<double>>;

Interval intervalOf(std::span<const double> resampled)
{
    return {quantile(resampled, 0.025), quantile(resampled, 0.975)};
}

class Comparer
{
public:
    Comparer(const Design &design, const Observations &seen, const TestSettings &settings, int size)
        : m_design(design)
        , m_seen(seen)
        , m_settings(settings)
        , m_result{size}
    {
        for (std::size_t group = 0; group < design.groups.size(); ++group) {
            if (design.groups[group].size() == size)
                addGroup(design.groups[group], group * seen.rowsPerGroup);
        }
    }

    Comparison compare(Progress &progress)
    {
        for (const Measure measure : allMeasures)
            compareMeans(measure);
        fitLines();
        if (m_seen.frames.size() > 1 && m_settings.resamples > 0)
            bootstrap(progress);
        std::ranges::stable_sort(m_result.groups, std::greater(), [](const GroupSummary &group) {
            return std::pair(group.means[Inc].value, group.means[Deviation].value);
        });
        return std::move(m_result);
    }

private:
    void addGroup(Group group, std::size_t firstRow)
    {
        GroupSummary &summary = m_result.groups.emplace_back(group, firstRow);
        for (Samples &samples : m_samples)
            samples.emplace_back();
        for (std::size_t place = firstRow; place < firstRow + m_seen.rowsPerGroup; ++place) {
            const Row &row = m_seen.rows[place];
            m_samples[Inc].back().push_back(m_seen.inc(std::int64_t(place), m_settings.step));
            m_samples[Deviation].back().push_back(row.deviation());
            m_samples[AddedDeviation].back().push_back(row.addedDeviation());
            m_samples[Drift].back().push_back(row.drift());
            summary.failures += m_settings.limit && row.deviation() > *m_settings.limit;
        }
    }

    void compareMeans(Measure measure)
    {
        const Anova &anova = m_result.anovas[measure] = oneWayAnova(m_samples[measure]);
        const auto letters = tukeyLetters(anova, m_settings.alpha);
        for (std::size_t group = 0; group < letters.size(); ++group)
            m_result.groups[group].means[measure] = {.value = anova.means[group], .letters = letters[group]};
    }

    void fitLines()
    {
        const Samples &x = m_samples[Inc];
        const Samples &y = m_samples[Deviation];
        m_result.pooled = regress(std::ranges::to<std::vector>(std::views::join(x)),
                                  std::ranges::to<std::vector>(std::views::join(y)));
        m_result.grouped = regressByGroup(x, y);
        for (std::size_t group = 0; group < x.size(); ++group) {
            GroupSummary &summary = m_result.groups[group];
            summary.line = regress(x[group], y[group]);
            summary.terms = m_result.grouped.terms[group];
            summary.isReference = int(group) == m_result.grouped.reference;
        }
    }

    std::int64_t columnOf(Measure measure, std::size_t group) const
    {
        return std::int64_t(measure * m_result.groups.size() + group);
    }

    /// A row for each frame: the sum of each measure in each group, and then the pooled sums of INC squared
    /// and of INC times deviation.
    RowMatrixD sumsByFrame() const
    {
        const std::size_t groups = m_result.groups.size();
        RowMatrixD sums =
            RowMatrixD::Zero(std::ssize(m_seen.frames), std::int64_t(allMeasures.size() * groups) + 2);
        for (std::size_t group = 0; group < groups; ++group) {
            for (std::size_t row = 0; row < m_seen.rowsPerGroup; ++row) {
                auto ofFrame = sums.row(std::int64_t(row) / m_design.draws);
                for (const Measure measure : allMeasures)
                    ofFrame[columnOf(measure, group)] += m_samples[measure][group][row];
                const double inc = m_samples[Inc][group][row];
                ofFrame[sums.cols() - 2] += inc * inc;
                ofFrame[sums.cols() - 1] += inc * m_samples[Deviation][group][row];
            }
        }
        return sums;
    }

    void bootstrap(Progress &progress)
    {
        const RowMatrixD sums = sumsByFrame();
        const auto groups = std::ssize(m_result.groups);
        const double count = double(m_seen.rowsPerGroup) * double(groups);
        Samples means(sums.cols());
        std::vector<double> slopes;
        for (int resample = 0; resample < m_settings.resamples; ++resample) {
            progress.checkpoint();
            RandomStream random(m_design.seed, resample);
            Eigen::RowVectorXd total = Eigen::RowVectorXd::Zero(sums.cols());
            for (std::int64_t frame = 0; frame < sums.rows(); ++frame)
                total += sums.row(random.below(std::uint32_t(sums.rows())));
            for (std::int64_t column = 0; column < total.size(); ++column)
                means[column].push_back(total[column] / double(m_seen.rowsPerGroup));
            const double x = total.segment(columnOf(Inc, 0), groups).sum();
            const double y = total.segment(columnOf(Deviation, 0), groups).sum();
            if (const double spread = count * total[total.size() - 2] - x * x; spread > 0)
                slopes.push_back((count * total[total.size() - 1] - x * y) / spread);
        }
        for (const Measure measure : allMeasures) {
            for (std::size_t group = 0; group < m_result.groups.size(); ++group)
                m_result.groups[group].means[measure].interval = intervalOf(means[columnOf(measure, group)]);
        }
        // A slope that many resamples lack rests on a frame or two.
        if (20 * std::ssize(slopes) >= 19 * std::int64_t(m_settings.resamples))
            m_result.pooledSlope = intervalOf(slopes);
    }

    const Design &m_design;
    const Observations &m_seen;
    const TestSettings &m_settings;
    Comparison m_result;
    ByMeasure<Samples> m_samples;
};

} // namespace

std::vector<Comparison> compareGroups(const Design &design, const Observations &seen,
                                      const TestSettings &settings, Progress &progress)
{
    std::vector<Comparison> comparisons;
    for (const Group group : design.groups) {
        if (comparisons.empty() || comparisons.back().size != group.size())
            comparisons.push_back({group.size()});
    }
    progress.step("Comparing the groups", 0, 0);
    parallelFor(std::ssize(comparisons), 1, [&](std::int64_t index, std::int64_t) {
        comparisons[index] = Comparer(design, seen, settings, comparisons[index].size).compare(progress);
    });
    return comparisons;
}

} // namespace latentlens::steering
