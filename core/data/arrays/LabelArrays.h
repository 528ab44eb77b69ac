#pragma once

#include "core/data/arrays/Array.h"
#include "core/data/common/Labels.h"

namespace latentlens::data {

/// Of an array with one axis. Numbers are spelt out, and NaN is blank.
std::vector<std::string> readTexts(const Array &array, Progress &progress);

/// Turns the arrays of labels and predictions into ids.
class LabelReader
{
public:
    LabelReader(const std::filesystem::path &file, std::int64_t samples, Progress &progress);

    LabelCollector &collector() { return m_collector; }
    std::vector<int> labels(const Array &array) { return read(array, "label", {}); }
    /// Numbers stand for class names where the labels are text.
    std::vector<int> predictions(const Array &array, std::span<const std::string> classNames);

private:
    std::vector<int> read(Array array, std::string_view noun, std::span<const std::string> names);

    LabelCollector m_collector;
    std::int64_t m_samples;
    Progress &m_progress;
};

/// The labels of an .npy file, spelled as text. Throws unless there is one for each sample.
std::vector<std::string> readLabelArray(const std::filesystem::path &file, std::int64_t samples,
                                        Progress &progress);

} // namespace latentlens::data
