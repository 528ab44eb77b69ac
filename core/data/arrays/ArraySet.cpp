#include "core/data/arrays/ArraySet.h"

#include "core/base/Text.h"
#include "core/data/arrays/ArrayImages.h"
#include "core/data/common/Refusals.h"
#include "core/data/common/VectorSet.h"
#include "core/data/tables/SiblingLabels.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace latentlens::data {
namespace fs = std::filesystem;
namespace {

/// A pooled convolution is often saved as (N, D, 1, 1).
bool holdsVectors(const ArrayHeader &header)
{
    return header.rank() >= 2 &&
           std::ranges::contains(std::span(header.shape).subspan(1), header.rowLength());
}

std::vector<std::string> readTexts(const Array &array, Progress &progress)
{
    std::vector<std::string> texts;
    forEachBlock(array, progress, [&](std::int64_t, std::int64_t rows, const std::byte *bytes) {
        for (std::int64_t row = 0; row < rows; ++row)
            texts.push_back(elementText(array.type, bytes + row * array.rowBytes()));
    });
    return texts;
}

/// Empty unless they tell the rows apart.
std::vector<std::string> readIdArray(const Array &array, Progress &progress)
{
    std::vector<std::string> ids;
    if (array.type.isText()) {
        ids = readTexts(array, progress);
    } else {
        forEachBlock(array, progress, [&](std::int64_t, std::int64_t rows, const std::byte *bytes) {
            std::vector<double> numbers(rows);
            convertElements(array.type, bytes, std::span(numbers));
            for (const double number : numbers)
                ids.push_back(fmt::to_string(number));
        });
    }
    return tellRowsApart(ids) ? ids : std::vector<std::string>();
}

/// Turns the arrays of labels and predictions into ids.
class LabelReader
{
public:
    LabelReader(const fs::path &file, std::int64_t samples, Progress &progress)
        : m_collector(file)
        , m_samples(samples)
        , m_progress(progress)
    {
    }

    LabelCollector &collector() { return m_collector; }

    std::vector<int> labels(const Array &array) { return read(array, "label", {}); }

    /// Numbers stand for class names where the labels are text.
    std::vector<int> predictions(const Array &array, std::span<const std::string> classNames)
    {
        const bool named = m_collector.hasNames();
        if (named && !array.type.isText() && classNames.empty())
            throw inputError(array.file, "Its labels are names, but its predictions are numbers.",
                             "Save both in the same form, or add an array class_names.");
        return read(array, "prediction", named ? classNames : classNames.first(0));
    }

private:
    std::vector<int> read(Array array, std::string_view noun, std::span<const std::string> names)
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

    static double bestColumn(std::span<const double> scores)
    {
        if (std::ranges::any_of(scores, [](double score) { return std::isnan(score); }))
            return noClass;
        return double(std::ranges::max_element(scores) - scores.begin());
    }

    static double hotColumn(std::span<const double> row, const fs::path &file, std::int64_t index)
    {
        const std::int64_t ones = std::ranges::count(row, 1);
        if (ones > 1 || ones + std::ranges::count(row, 0) != std::ssize(row))
            throw inputError(file, fmt::format("Row {} of its labels is not one-hot.", index),
                             "Save one class for each sample, for example with labels.argmax(1).");
        return ones == 0 ? noClass : bestColumn(row);
    }

    LabelCollector m_collector;
    std::int64_t m_samples;
    Progress &m_progress;
};

RowMatrix readVectors(const Array &array, Progress &progress)
{
    RowMatrix vectors(array.rows(), array.rowLength());
    forEachBlock(array, progress, [&](std::int64_t first, std::int64_t rows, const std::byte *bytes) {
        convertElements(array.type, bytes, std::span(&vectors(first, 0), rows * vectors.cols()));
    });
    return vectors;
}

} // namespace

Array readSamples(ByteStream &stream, Progress &progress)
{
    const ArrayHeader header = readArrayHeader(stream);
    if (header.rank() < 2 || header.type.isText())
        throw inputError(stream.path(),
                         fmt::format("It holds {} of shape {}, which may be labels but are not samples.",
                                     header.type.isText() ? "texts" : "numbers", header.shapeText()),
                         "Give the file of the images or vectors; their labels are found beside it.");
    checkSampleCount(stream.path(), header.rows());
    if (holdsVectors(header))
        checkDimensions(stream.path(), header.rowLength());
    else
        layoutOf(header, stream.path());
    return readArrayBody(header, stream, progress);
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

std::shared_ptr<const Dataset> makeArraySet(DatasetInfo info, const SetArrays &arrays, Progress &progress)
{
    const Array &samples = arrays.samples;
    for (const std::optional<Array> &companion : {arrays.labels, arrays.predictions}) {
        if (companion && companion->file != samples.file)
            info.companionFiles.push_back(companion->file);
    }
    if (arrays.classNames && arrays.classNames->type.isText() && arrays.classNames->rank() == 1) {
        checkClassCount(info.path, arrays.classNames->rows());
        info.classNames = readTexts(*arrays.classNames, progress);
    }
    LabelReader reader(arrays.labels ? arrays.labels->file : info.path, samples.rows(), progress);
    std::vector<int> labels(samples.rows(), noClass);
    std::vector<int> predictions;
    std::vector<std::string> ids;
    if (arrays.labels) {
        labels = reader.labels(*arrays.labels);
    } else if (!arrays.labelsFile.empty()) {
        TextLabels text = readSiblingLabels(arrays.labelsFile, samples.rows(), info, progress);
        ids = std::move(text.ids);
        std::tie(labels, predictions) = addTextLabels(reader.collector(), std::move(text), arrays.labelsFile);
    }
    if (holdsVectors(samples)) {
        VectorRows rows{readVectors(samples, progress), std::move(labels), std::move(predictions),
                        arrays.ids ? readIdArray(*arrays.ids, progress) : std::move(ids)};
        if (arrays.predictions)
            rows.predictions = reader.predictions(*arrays.predictions, info.classNames);
        return makeVectorSet(std::move(info), std::move(rows), reader.collector());
    }
    reader.collector().finish(info, labels);
    return makeArrayImages(std::move(info), std::move(labels), layoutOf(samples, samples.file),
                           {samples.bytes}, progress);
}

} // namespace latentlens::data
