#pragma once

#include "core/base/Files.h"
#include "core/model/Examples.h"
#include "core/store/LoadedStudy.h"

// A sweep decodes and preprocesses each set once, into a folder that all its workers read.
namespace latentlens::mutation {

/// Writes those of the sets that the folder lacks. Too little disk space is refused first.
void prepareInputs(const std::filesystem::path &folder, const LoadedStudy &study, std::span<const int> sets,
                   Progress &progress);

/// The rows that mutants train on, in order: those with a label, or the same random part of them for all.
std::vector<int> trainingRows(std::span<const int> labels, int limit);

class PreparedSet
{
public:
    PreparedSet(const std::filesystem::path &folder, const std::string &tableKey, ImageShape shape);

    int size() const { return int(m_labels.size()); }
    void read(int firstRow, std::span<float> images) const;
    Examples examples(int limit) const;

private:
    InputFile m_images;
    std::vector<int> m_labels;
    ImageShape m_shape;
};

} // namespace latentlens::mutation
