#include "tests/core/metrics/Samples.h"

#include "core/base/Files.h"
#include "core/base/Random.h"

#include <algorithm>

namespace latentlens::test {

RowMatrix matrixOf(int columns, const std::vector<float> &values)
{
    RowMatrix matrix(std::ssize(values) / columns, columns);
    std::ranges::copy(values, matrix.data());
    return matrix;
}

RowMatrix filledMatrix(int rows, int columns, float value)
{
    return matrixOf(columns, std::vector<float>(rows * columns, value));
}

Samples blobs(int rows, int dimensions, int classCount, std::uint64_t seed, double spread)
{
    RandomStream centreRandom(1234);
    std::vector<double> centres(classCount * dimensions);
    for (double &value : centres)
        value = spread * centreRandom.normal();
    RandomStream random(seed);
    Samples samples{RowMatrix(rows, dimensions)};
    float *next = samples.vectors.data();
    for (int row = 0; row < rows; ++row) {
        samples.labels.push_back(row % classCount);
        for (int d = 0; d < dimensions; ++d)
            *next++ = float(centres[row % classCount * dimensions + d] + random.normal());
    }
    samples.predictions = samples.labels;
    return samples;
}

Samples readLogits(const std::filesystem::path &stem)
{
    const std::string labels = readFile(stem.string() + ".labels");
    const std::string logits = readFile(stem.string() + ".logits");
    const auto rows = Eigen::Index(labels.size() / sizeof(int));
    Samples samples{RowMatrix(rows, logits.size() / labels.size()), std::vector<int>(rows),
                    std::vector<int>(rows)};
    std::memcpy(samples.vectors.data(), logits.data(), logits.size());
    std::memcpy(samples.labels.data(), labels.data(), labels.size());
    for (Eigen::Index row = 0; row < rows; ++row)
        samples.vectors.row(row).maxCoeff(&samples.predictions[row]);
    return samples;
}

bool sameBits(const RowMatrix &left, const RowMatrix &right)
{
    return std::ranges::equal(std::span(left.data(), left.size()), std::span(right.data(), right.size()));
}

bool allFinite(const RowMatrix &matrix)
{
    return std::all_of(matrix.data(), matrix.data() + matrix.size(),
                       [](float value) { return std::isfinite(value); });
}

double distanceBetween(const RowMatrix &left, int leftRow, const RowMatrix &right, int rightRow)
{
    const Eigen::Index columns = left.cols();
    const float *from = left.data() + leftRow * columns;
    const float *to = right.data() + rightRow * columns;
    double sum = 0;
    for (Eigen::Index d = 0; d < columns; ++d)
        sum += (double(from[d]) - to[d]) * (double(from[d]) - to[d]);
    return std::sqrt(sum);
}

} // namespace latentlens::test
