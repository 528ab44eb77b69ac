#pragma once

#include "core/base/Files.h"
#include "core/model/OpenModel.h"
#include "tests/support/TestSupport.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <algorithm>
#include <cmath>

namespace latentlens::test {

using Values = std::vector<float>;

/// What the networks of make_models.py take.
inline constexpr ImageShape fixtureShape{3, 8, 10};

inline QJsonObject readJson(const std::filesystem::path &file)
{
    return QJsonDocument::fromJson(QByteArray::fromStdString(readFile(file))).object();
}

inline Values toValues(const QJsonValue &list)
{
    Values values;
    for (const QJsonValueConstRef value : list.toArray())
        values.push_back(float(value.toDouble()));
    return values;
}

/// "images", "logits", or the name of a module that a forward hook watched.
inline Values fromPyTorch(const std::string &name)
{
    static const QJsonObject expected = readJson(fixturePath("onnx/expected.json"));
    return toValues(expected[name.c_str()]);
}

inline OpenedModel openFixture(const std::string &name)
{
    return openModel(fixturePath("onnx/" + name + ".onnx"), {DeviceChoice::Kind::Cpu});
}

/// The logits, and then the runner's layers.
inline std::vector<Values> runAll(Runner &runner, const Values &images,
                                  const ImageShape &shape = fixtureShape)
{
    const auto count = int(std::ssize(images) / shape.values());
    std::vector<Values> results{Values(count * runner.info().classCount)};
    for (const int dimensions : runner.info().layerDimensions)
        results.emplace_back(count * dimensions);
    const std::vector<std::span<float>> layers(results.begin() + 1, results.end());
    runner.run(images, count, results.front(), layers);
    return results;
}

/// Infinite if they are empty, differ in length or hold something that is not a number.
inline double largestDifference(const Values &left, const Values &right)
{
    double largest = left.empty() || left.size() != right.size() ? HUGE_VAL : 0;
    for (std::size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
        const double difference = std::abs(left[i] - right[i]);
        largest = std::isnan(difference) ? HUGE_VAL : std::max(largest, difference);
    }
    return largest;
}

/// Their codes, separated by spaces.
inline std::string codesOf(const std::vector<Finding> &findings)
{
    std::string codes;
    for (const Finding &finding : findings)
        codes += (codes.empty() ? "" : " ") + finding.code;
    return codes;
}

} // namespace latentlens::test
