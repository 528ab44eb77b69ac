#pragma once

#include "core/base/Hash.h"
#include "core/data/common/Dataset.h"

#include <unordered_map>

namespace latentlens::data {

/// Gathers the distinct labels of a set. The ids that it gives out hold until finish() renumbers them.
class LabelCollector
{
public:
    explicit LabelCollector(std::filesystem::path file);

    /// A name that is never taken for a number, as a folder's.
    int addName(std::string_view name);
    /// NaN and -1 stand for no label. Throws for a fraction or another negative number.
    int addNumber(double number);
    /// Cells of a table or a text array: numbers if all are, so that "3", "03" and "3.0" agree, or else
    /// names.
    std::vector<int> addCells(std::span<const std::string> cells);

    bool hasNames() const { return m_hasNames; }

    /// Fills labelNames and labelsAreIndices, turns the ids into positions, and warns of missing labels.
    void finish(DatasetInfo &info, std::span<int> labels, std::span<int> predictions = {});

private:
    int idOf(std::string_view name);

    std::filesystem::path m_file;
    std::vector<std::string> m_names;
    std::unordered_map<std::string, int> m_idOfName;
    std::unordered_map<std::int64_t, int> m_idOfNumber;
    bool m_hasNames = false;
    bool m_hasCells = false;
    std::int64_t m_largestNumber = -1;
};

/// Whether the number can be a label: whole and at least -1, or NaN.
bool isLabelNumber(double number);

void hashLabels(Hasher &hasher, const DatasetInfo &info, std::span<const int> labels);

/// The part that every kind of set has. Base is ImageDataset or VectorDataset.
template <typename Base>
class LabelledSet : public Base
{
public:
    LabelledSet(DatasetInfo info, std::vector<int> labels)
        : m_info(std::move(info))
        , m_labels(std::move(labels))
    {
    }

    const DatasetInfo &info() const override { return m_info; }
    std::int64_t size() const override { return std::ssize(m_labels); }
    int label(std::int64_t sample) const override { return m_labels.at(std::size_t(sample)); }

protected:
    std::span<const int> labels() const { return m_labels; }

private:
    DatasetInfo m_info;
    std::vector<int> m_labels;
};

} // namespace latentlens::data
