#pragma once

#include "core/extraction/ClassMap.h"
#include "core/extraction/Pipeline.h"

#include <optional>

namespace latentlens {

/// A run on about 200 training images, which shows a wrong class order or preprocessing before the long run.
class Trial
{
public:
    /// The training set is the first of each map.
    Trial(std::shared_ptr<const ImageDataset> training, Network network, std::span<const ClassMap> maps,
          Progress &progress);

    const std::vector<int> &samples() const { return m_samples; }
    const std::vector<Batch> &batches() const { return m_batches; }
    std::vector<SkippedSample> skipped() const;

    /// How many labelled images ran, and the share of them that is right. The share is NaN if none did.
    int count() const { return int(m_answers.size()); }
    double accuracy(const ClassMap &map) const { return accuracy(map, m_answers); }

    /// The one map that the answers support. If they cannot tell, the Error asks the user.
    const ClassMap &choose(std::span<const ClassMap> maps) const;

    /// Where accuracy is poor, tries the common normalisations and channel orders, and names a far better
    /// one.
    std::optional<Finding> betterPreprocessing(const ClassMap &map,
                                               const std::optional<Preprocessing> &stated,
                                               Progress &progress) const;

private:
    struct Answer
    {
        int label = 0;
        int prediction = 0;
    };

    std::vector<Answer> ask(const Preprocessing &preprocessing, std::span<const int> samples,
                            Progress &progress) const;
    void collect(const Batch &batch, std::vector<Answer> &answers) const;
    static double accuracy(const ClassMap &map, std::span<const Answer> answers);
    bool beats(const ClassMap &map, const ClassMap &other) const;

    std::shared_ptr<const ImageDataset> m_training;
    Network m_network;
    std::vector<int> m_samples;
    std::vector<Batch> m_batches;
    std::vector<Answer> m_answers;
};

/// Below this, a trial's accuracy is worth a search for a better setting.
inline constexpr double doubtfulAccuracy = 0.9;

/// A gain of 15 points, or of 8 that also halves the errors.
bool isFarBetter(double alternative, double accuracy);

} // namespace latentlens
