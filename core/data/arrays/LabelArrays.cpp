#include "core/data/arrays/LabelArrays.h"

#include "core/data/common/Refusals.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens::data {
namespace fs = std::filesystem;
namespace {

double bestColumn(std::span<const double> scores)
{
    if (std::ranges::any_of(scores, [](double score) { return std::isnan(score); }))
        return noClass;
    return double(std::ranges::max_element(scores) - scores.begin());
}

double hotColumn(std::span<const double> row, const fs::path &file, std::int64_t index)
{
    const std::int64_t ones = std::ranges::count(row, 1);
    if (ones > 1 || ones + std::ranges::count(row, 0) != std::ssize(row))
        throw inputError(file, fmt::format("Row {} of its labels is not one-hot.", index),
                         "Save one class for each sample, for example with labels.argmax(1).");
    return ones == 0 ? noClass : bestColumn(row);
}

} // namespace

std::vector<std::string> readTexts(const Array &array, Progress &progress)
{
    std::vector<std::string> texts;
    forEachBlock(array, progress, [&](std::int64_t, std::int64_t rows, const std::byte *bytes) {
        for (std::int64_t row = 0; row < rows; ++row) {
            const std::byte *element = bytes + row * array.rowBytes();
            double number = 0;
            if (!array.type.isText())
                convertElements(array.type, element, std::span(&number, 1));
            texts.push_back(array.type.isText()  ? elementText(array.type, element)
                            : std::isnan(number) ? ""
                                                 : fmt::to_string(number));
        }
    });
    return texts;
}

LabelReader::LabelReader(const fs::path &file, std::int64_t samples, Progress &progress)
    : m_collector(file)
    , m_samples(samples)
    , m_progress(progress)
{
}

std::vector<int> LabelReader::predictions(const Array &array, std::span<const std::string> classNames)
{
    const bool named = m_collector.hasNames();
    if (named && !array.type.isText() && classNames.empty())
        throw inputError(array.file, "Its labels are names, but its predictions are numbers.",
                         "Save both in the same form, or add an array class_names.");
    return read(array, "prediction", named ? classNames : classNames.first(0));
}

std::vector<int> LabelReader::read(Array array, std::string_view noun, std::span<const std::string> names)
{
    // MATLAB has no plain lists, and saves one as a row.
    if (array.rank() == 2 && array.rows() == 1 && array.rowLength() == m_samples)
        array.shape = {m_samples};
    checkLabelCount(array.file, array.rows(), m_samples, noun);
    if (array.rank() > 2 || array.rowLength() == 0 || (array.type.isText() && array.rowLength() > 1))
        throw inputError(array.file, fmt::format("Its {}s have the shape {}.", noun, array.shapeText()),
                         "Save one class for each sample, as a number, a name or a one-hot row.");
    if (array.type.isText())
        return m_collector.addCells(readTexts(array, m_progress));
    checkClassCount(array.file, array.rowLength());
    std::vector<int> ids;
    std::vector<double> values(array.rowLength());
    forEachBlock(array, m_progress, [&](std::int64_t first, std::int64_t rows, const std::byte *bytes) {
        for (std::int64_t row = 0; row < rows; ++row) {
            convertElements(array.type, bytes + row * array.rowBytes(), std::span(values));
            const double number = values.size() == 1 ? values[0]
                                  : noun == "label"  ? hotColumn(values, array.file, first + row)
                                                     : bestColumn(values);
            const bool named = number >= 0 && number < double(names.size()) && isLabelNumber(number);
            ids.push_back(named ? m_collector.addName(names[std::size_t(number)])
                                : m_collector.addNumber(number));
        }
    });
    return ids;
}

std::vector<std::string> readLabelArray(const fs::path &file, std::int64_t samples, Progress &progress)
{
    LabelReader reader(file, samples, progress);
    std::vector<int> ids = reader.labels(readArray(file, progress));
    DatasetInfo info;
    reader.collector().finish(info, ids);
    std::vector<std::string> names;
    std::ranges::transform(ids, std::back_inserter(names),
                           [&](int id) { return id == noClass ? "" : info.labelNames[id]; });
    return names;
}

} // namespace latentlens::data
