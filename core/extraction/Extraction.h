#pragma once

#include "core/extraction/LatentTable.h"
#include "core/extraction/Pipeline.h"

#include <memory>

namespace latentlens {

/// A data set under its name, with the class of each of its label names.
struct MappedSet
{
    std::string name;
    std::shared_ptr<const Dataset> dataset;
    std::vector<int> classOfLabel;
    std::vector<int>
        columnOrder; ///< For each of the training set's columns, this set's. Empty if they agree.

    int classOf(int label) const { return label == noClass ? noClass : classOfLabel[label]; }
};

struct ExtractionOptions
{
    bool keepPredictions = true;
    /// Batches of this set that the same network has already run, such as the trial's.
    std::span<const Batch> headStart;
    /// Called now and then with some of the finished rows.
    std::function<void(LatentTable)> preview;
};

/// The latent vector is the runner's first layer, or the logits if it has none. Rows keep the set's order.
LatentTable extractImages(const MappedSet &set, const Network &network, const ExtractionOptions &options,
                          Progress &progress);

LatentTable tableOfVectors(const MappedSet &set, int classCount);

/// A set's content hash covers neither what its listing left out nor its ids, so a stored table of the same
/// hash may be out of date in these.
bool accountsFor(const LatentTable &table, const Dataset &set);

/// The first of the largest values, as PyTorch's argmax gives it.
int largestColumn(const RowMatrix &matrix, Eigen::Index row);

} // namespace latentlens
