#pragma once

#include "core/extraction/Pipeline.h"
#include "core/store/CornerCase.h"

#include <semaphore>

namespace latentlens {

/// Runs pictures that are in memory through a network, from any number of threads.
class Classifier
{
public:
    explicit Classifier(Network network);

    const RunnerInfo &info() const { return m_network.runner->info(); }
    /// Fills the logits and layers alone.
    Batch classify(std::span<const cv::Mat> images) const;

private:
    Network m_network;
    mutable std::counting_semaphore<> m_freeRuns;
};

inline std::span<const float> rowOf(const RowsView &matrix, std::ptrdiff_t row)
{
    return {matrix.data() + row * matrix.cols(), std::size_t(matrix.cols())};
}

/// The predicted class, or noClass if it leads by so little that another runtime might round it otherwise.
int clearPrediction(std::span<const float> logits);

TopClasses topClasses(std::span<const float> logits);
/// 1 for a tie, and less the greater the margin.
float runnerUpOdds(const TopClasses &top);

} // namespace latentlens
