#pragma once

#include "widgets/common/ClassColours.h"
#include "widgets/space/Cloud.h"

#include <QStringList>

#include <memory>

namespace latentlens::space {

enum class PointState : std::uint8_t { Hidden, Shown, Selected };

/// Scores as steps of the colour map. The ends of the range leave out the most extreme values.
struct ScoreScale
{
    static constexpr std::uint8_t none = 255;
    static constexpr int highestLevel = 254;

    static ScoreScale from(const std::vector<float> &scores, const QString &name);
    int levelOf(std::size_t point) const { return point < levels.size() ? levels[point] : none; }
    bool hasGaps(std::size_t pointCount) const { return hasUndefined || levels.size() < pointCount; }

    QString name;
    std::vector<std::uint8_t> levels;
    float low = 0;
    float high = 0;
    bool hasValues = false;
    bool hasUndefined = false;
    bool cutBelow = false;
    bool cutAbove = false;
};

/// What the view was told about its looks.
struct Looks
{
    ColourBy colourBy = ColourBy::Class;
    ClassColours classColours;
    QStringList setNames;
    ScoreScale scores;
    GroupLooks groups;
    std::vector<Centroid> centroids;
    PointMask pinned; ///< By class: those with a colour, where most have none.
    bool errorsMarked = true;
    bool shellsShown = false;
    bool boundaryShown = false;
};

/// The cloud under its masks. The getters answer for the last update().
class Scene
{
public:
    /// The most points that are drawn while the camera moves.
    static constexpr int sampleLimit = 20'000;

    void setCloud(std::shared_ptr<const Cloud> cloud);
    void setVisible(PointMask mask);
    void setSelected(PointMask mask);
    void update();

    const Cloud &cloud() const { return *m_cloud; }
    const std::vector<PointState> &states() const { return m_states; }
    bool isVisible(int point) const;
    bool isDimmed(int point) const { return m_selectedCount > 0 && m_states[point] != PointState::Selected; }

    bool isPinned(int point) const
    {
        const auto index = std::size_t(cloud().classOf(point));
        return looks.colourBy == ColourBy::Class && index < looks.pinned.size() && looks.pinned[index];
    }

    int visibleCount() const { return m_visibleCount; }
    int selectedCount() const { return m_selectedCount; }
    int errorCount() const { return m_errorCount; }
    int classCount() const { return int(m_classes.size()) - 1; }
    bool isClassHidden(int classIndex) const;
    bool isClassDimmed(int classIndex) const;
    bool isSetVisible(int set) const { return set < int(m_visibleSets.size()) && m_visibleSets[set]; }
    int setCount() const { return int(m_visibleSets.size()); }

    /// Visible points, ascending: all of them up to the limit, else a share of every class of every set,
    /// with the selected ones sampled apart.
    const std::vector<int> &sample() const { return m_sample; }

    Looks looks;

private:
    struct ClassTally
    {
        bool present = false;
        bool visible = false;
        bool selected = false;
    };

    void surveyCloud();
    std::vector<int> applyMasks();
    void tally(const std::vector<int> &strata);
    void drawSample(const std::vector<int> &strata);
    std::size_t stratumOf(std::size_t point) const;
    ClassTally tallyOf(int classIndex) const;

    std::shared_ptr<const Cloud> m_cloud = std::make_shared<Cloud>();
    PointMask m_visible;
    PointMask m_selected;
    bool m_cloudChanged = true;
    bool m_masksChanged = true;

    PointMask m_finite;
    std::vector<PointState> m_states;
    std::vector<ClassTally> m_classes; ///< By class + 1.
    PointMask m_visibleSets;
    std::vector<int> m_sample;
    int m_visibleCount = 0;
    int m_selectedCount = 0;
    int m_errorCount = 0;
};

} // namespace latentlens::space
