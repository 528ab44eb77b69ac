#pragma once

#include "core/data/common/Dataset.h"
#include "plugins/stability/model/Ensemble.h"

#include <optional>

namespace latentlens::stability {

struct ColumnSettings
{
    std::string labelColumn;      ///< A name, or a number from 1. Empty to look for it.
    int featureOffset = 0;        ///< Added to a column's number to give the model's feature.
    bool absentIsMissing = false; ///< Otherwise a feature that LIBSVM leaves out is 0.
};

/// What a LIBSVM file leaves open.
struct SparseRows
{
    bool isSparse = false;
    bool hasGaps = false;
    bool hasZeros = false;    ///< Written out, so that a gap may mean something else.
    bool fitsShifted = false; ///< It has neither the model's first feature nor its last.
};

/// Samples from a text file, in the model's order of features.
struct FeatureRows
{
    DatasetInfo info;
    RowMatrixD values;
    std::vector<std::string> labels; ///< Empty if there are none.
    std::vector<std::string> featureNames;
    SparseRows sparse;
};

/// Reads a table of numbers or a LIBSVM file, and gives nothing for any other data set. openDataset() would
/// round the numbers to single precision and pick columns by their looks, and either could change a verdict.
std::optional<FeatureRows> readFeatureRows(const std::filesystem::path &path, const Ensemble &ensemble,
                                           const ColumnSettings &settings, Progress &progress);

FeatureRows readLibsvm(const std::filesystem::path &file, std::string_view text, const Ensemble &ensemble,
                       const ColumnSettings &settings, Progress &progress);
bool looksLikeLibsvm(std::string_view text);

/// Throws unless the model takes so many columns.
void checkFeatureCount(const std::filesystem::path &path, const Ensemble &ensemble, std::int64_t columns,
                       int featureOffset);
/// Column c becomes feature c + offset. A feature without a column is 0.
RowMatrixD withOffset(RowMatrixD columns, int featureOffset);

} // namespace latentlens::stability
