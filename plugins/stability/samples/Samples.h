#pragma once

#include "plugins/stability/proof/Perturbation.h"
#include "plugins/stability/samples/FeatureRows.h"

#include <memory>

namespace latentlens::stability {

struct SampleSettings
{
    std::filesystem::path path;
    ColumnSettings columns;
    /// Its size, if it has one, makes images of the rows of a table.
    Canvas canvas;
    std::vector<std::string> classNames;
    int firstLabel = 0;
    std::vector<std::string> keys; ///< Empty for all.
    std::int64_t limit = 0;        ///< 0 for none.
};

/// A data set as an ensemble takes it. Safe to use from several threads.
class Samples
{
public:
    Samples(const SampleSettings &settings, const Ensemble &ensemble, Progress &progress);

    std::int64_t size() const { return std::ssize(m_labels); }
    /// The samples to verify, by their place in the data set.
    const std::vector<std::int64_t> &chosen() const { return m_chosen; }
    const Canvas &canvas() const { return m_canvas; }
    const std::vector<std::string> &classNames() const { return m_classNames; }
    const std::vector<Finding> &findings() const { return m_info.findings; }
    const std::vector<SkippedSample> &skipped() const { return m_info.skipped; }
    bool hasLabels() const { return !m_info.labelNames.empty(); }
    std::int64_t labelCount() const { return std::ssize(m_info.labelNames); }
    /// Not rows that --size makes images of.
    bool holdsImages() const { return m_images != nullptr; }
    const SparseRows &sparse() const { return m_sparse; }
    /// Whether nothing but sorting matches the labels to the classes.
    bool guessesClassOrder() const { return m_guessesClassOrder; }
    /// As the set spells it.
    const std::string &labelOfClass(int index) const { return m_labelOfClass[index]; }

    std::string key(std::int64_t sample) const;
    /// The model's class, or noClass.
    int label(std::int64_t sample) const { return m_labels[sample]; }
    /// An Error of kind Input or Limit concerns this sample alone.
    std::vector<double> features(std::int64_t sample) const;
    std::string featureName(int feature) const;
    std::string contentHash(Progress &progress) const;

private:
    void takeRows(FeatureRows rows, const Ensemble &ensemble);
    void openSet(const SampleSettings &settings, const Ensemble &ensemble, Progress &progress);
    void fitCanvasToImages();
    void mapClasses(const SampleSettings &settings, const Ensemble &ensemble);
    void choose(const SampleSettings &settings);

    DatasetInfo m_info;
    std::shared_ptr<const Dataset> m_set; ///< Null for a text file.
    const ImageDataset *m_images = nullptr;
    RowMatrixD m_rows;
    SparseRows m_sparse;
    bool m_takesMissing;
    Canvas m_canvas;
    bool m_guessesClassOrder = false;
    std::vector<std::string> m_labelOfClass;
    std::vector<int> m_labels;
    std::vector<std::string> m_classNames;
    std::vector<std::string> m_featureNames;
    std::vector<std::int64_t> m_chosen;
};

} // namespace latentlens::stability
