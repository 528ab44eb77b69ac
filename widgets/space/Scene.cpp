#include "widgets/space/Scene.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace latentlens::space {
namespace {

std::size_t classSlot(const Cloud &cloud, std::size_t point)
{
    return std::size_t(std::max(cloud.classOf(point), -1) + 1);
}

/// Adds to the quotas in proportion to what each stratum has left, where `eligible` accepts it.
void shareOut(int budget, const std::vector<int> &sizes, std::vector<int> &quotas, auto eligible)
{
    std::int64_t left = 0;
    for (std::size_t stratum = 0; stratum < sizes.size(); ++stratum)
        left += eligible(stratum) ? sizes[stratum] - quotas[stratum] : 0;
    const std::int64_t given = std::min<std::int64_t>(budget, left);
    std::int64_t carry = 0;
    for (std::size_t stratum = 0; given > 0 && stratum < sizes.size(); ++stratum) {
        if (!eligible(stratum))
            continue;
        carry += given * (sizes[stratum] - quotas[stratum]);
        quotas[stratum] += int(carry / left);
        carry %= left;
    }
}

/// A few points for every stratum, so that rare classes stay; then the selection; then all in proportion.
std::vector<int> quotasFor(const std::vector<int> &sizes)
{
    constexpr int reserve = Scene::sampleLimit / 4;
    const auto occupied = int(std::ranges::count_if(sizes, [](int size) { return size > 0; }));
    const int least = std::min(32, reserve / std::max(occupied, 1));
    std::vector<int> quotas(sizes.size());
    std::ranges::transform(sizes, quotas.begin(), [least](int size) { return std::min(size, least); });
    shareOut(reserve, sizes, quotas, [](std::size_t stratum) { return stratum % 2 == 1; });
    const int rest = Scene::sampleLimit - std::reduce(quotas.begin(), quotas.end());
    shareOut(rest, sizes, quotas, [](std::size_t) { return true; });
    return quotas;
}

} // namespace

ScoreScale ScoreScale::from(const std::vector<float> &scores, const QString &name)
{
    ScoreScale scale{.name = name};
    std::vector<float> finite;
    std::ranges::copy_if(scores, std::back_inserter(finite),
                         [](float score) { return std::isfinite(score); });
    if (finite.empty())
        return scale;

    const auto [least, most] = std::ranges::minmax(finite);
    const auto ranked = [&finite](std::size_t rank) {
        std::ranges::nth_element(finite, finite.begin() + std::ptrdiff_t(rank));
        return finite[rank];
    };
    const std::size_t tail = finite.size() / 200;
    scale.low = ranked(tail);
    scale.high = ranked(finite.size() - 1 - tail);
    if (scale.low == scale.high) {
        scale.low = least;
        scale.high = most;
    }
    scale.hasValues = true;
    scale.cutBelow = least < scale.low;
    scale.cutAbove = most > scale.high;

    const double span = scale.high > scale.low ? double(scale.high) - scale.low : 1;
    scale.levels.resize(scores.size());
    std::ranges::transform(scores, scale.levels.begin(), [&](float score) {
        const double fraction = std::clamp((double(score) - scale.low) / span, 0.0, 1.0);
        return std::isnan(score) ? none : std::uint8_t(fraction * highestLevel);
    });
    scale.hasUndefined = std::ranges::contains(scale.levels, none);
    return scale;
}

void Scene::setCloud(std::shared_ptr<const Cloud> cloud)
{
    m_cloud = cloud ? std::move(cloud) : std::make_shared<Cloud>();
    m_cloudChanged = m_masksChanged = true;
}

void Scene::setVisible(PointMask mask)
{
    m_visible = std::move(mask);
    m_masksChanged = true;
}

void Scene::setSelected(PointMask mask)
{
    m_selected = std::move(mask);
    m_masksChanged = true;
}

void Scene::update()
{
    if (std::exchange(m_cloudChanged, false))
        surveyCloud();
    if (std::exchange(m_masksChanged, false)) {
        const std::vector<int> strata = applyMasks();
        tally(strata);
        drawSample(strata);
    }
}

void Scene::surveyCloud()
{
    const Cloud &points = cloud();
    m_classes.assign(1, {});
    m_finite.resize(points.positions.size());
    int lastSet = 0;
    for (std::size_t point = 0; point < m_finite.size(); ++point) {
        const Position &p = points.positions[point];
        m_finite[point] = std::isfinite(p[0]) && std::isfinite(p[1]) && std::isfinite(p[2]);
        const std::size_t slot = classSlot(points, point);
        if (slot >= m_classes.size())
            m_classes.resize(slot + 1);
        m_classes[slot].present = true;
        lastSet = std::max(lastSet, points.setOf(point));
    }
    m_visibleSets.resize(lastSet + 1);
}

inline std::size_t Scene::stratumOf(std::size_t point) const
{
    const std::size_t group = classSlot(cloud(), point) * m_visibleSets.size() + cloud().setOf(point);
    return group * 2 + (m_states[point] == PointState::Selected);
}

std::vector<int> Scene::applyMasks()
{
    std::vector<int> strata(m_classes.size() * m_visibleSets.size() * 2);
    m_states.assign(m_finite.size(), PointState::Hidden);
    m_errorCount = 0;
    for (std::size_t point = 0; point < m_states.size(); ++point) {
        if (!m_finite[point] || (point < m_visible.size() && !m_visible[point]))
            continue;
        const bool selected = point < m_selected.size() && m_selected[point];
        m_states[point] = selected ? PointState::Selected : PointState::Shown;
        m_errorCount += cloud().isError(point);
        ++strata[stratumOf(point)];
    }
    return strata;
}

void Scene::tally(const std::vector<int> &strata)
{
    m_visibleCount = m_selectedCount = 0;
    std::ranges::fill(m_visibleSets, 0);
    for (ClassTally &entry : m_classes)
        entry = {.present = entry.present};
    for (std::size_t group = 0; group < strata.size() / 2; ++group) {
        const int selected = strata[2 * group + 1];
        const int visible = strata[2 * group] + selected;
        m_visibleCount += visible;
        m_selectedCount += selected;
        m_visibleSets[group % m_visibleSets.size()] |= std::uint8_t(visible > 0);
        m_classes[group / m_visibleSets.size()].visible |= visible > 0;
        m_classes[group / m_visibleSets.size()].selected |= selected > 0;
    }
}

void Scene::drawSample(const std::vector<int> &strata)
{
    const std::vector<int> quotas = quotasFor(strata);
    std::vector<int> credit(strata.size());
    m_sample.clear();
    for (std::size_t point = 0; point < m_states.size(); ++point) {
        if (m_states[point] == PointState::Hidden)
            continue;
        const std::size_t stratum = stratumOf(point);
        credit[stratum] += quotas[stratum];
        if (credit[stratum] >= strata[stratum]) {
            credit[stratum] -= strata[stratum];
            m_sample.push_back(int(point));
        }
    }
}

bool Scene::isVisible(int point) const
{
    return point >= 0 && point < int(m_states.size()) && m_states[point] != PointState::Hidden;
}

Scene::ClassTally Scene::tallyOf(int classIndex) const
{
    return classIndex >= 0 && classIndex < classCount() ? m_classes[classIndex + 1] : ClassTally{};
}

bool Scene::isClassHidden(int classIndex) const
{
    const ClassTally entry = tallyOf(classIndex);
    return entry.present && !entry.visible;
}

bool Scene::isClassDimmed(int classIndex) const
{
    return m_selectedCount > 0 && !tallyOf(classIndex).selected;
}

} // namespace latentlens::space
