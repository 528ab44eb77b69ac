#include "tests/core/backends/torch/Answers.h"

#include "core/base/Files.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <fmt/format.h>

#include <cmath>

namespace latentlens::test {

std::vector<float> numbersOf(const QJsonValue &list)
{
    std::vector<float> numbers;
    for (const auto &number : list.toArray())
        numbers.push_back(float(number.toDouble()));
    return numbers;
}

double largestError(std::span<const float> actual, std::span<const float> expected)
{
    if (actual.size() != expected.size() || expected.empty())
        return INFINITY;
    double error = 0;
    double largest = 0;
    for (std::size_t index = 0; index < actual.size(); ++index) {
        error = std::isnan(actual[index])
                    ? INFINITY
                    : std::max<double>(error, std::abs(actual[index] - expected[index]));
        largest = std::max<double>(largest, std::abs(expected[index]));
    }
    return error / largest;
}

std::shared_ptr<const Model> openOnCpu(const std::filesystem::path &file)
{
    return openModel(file, {DeviceChoice::Kind::Cpu}).model;
}

std::vector<std::vector<float>> runAll(Runner &runner, std::span<const float> images, ImageShape shape)
{
    const std::size_t count = images.size() / shape.values();
    std::vector<std::vector<float>> results(1, std::vector<float>(count * runner.info().classCount));
    for (const int dimensions : runner.info().layerDimensions)
        results.emplace_back(count * dimensions);
    const std::vector<std::span<float>> layers(results.begin() + 1, results.end());
    runner.run(images, int(count), results[0], layers);
    return results;
}

std::string findingOf(const std::vector<Finding> &findings, std::string_view code)
{
    const auto found = std::ranges::find(findings, code, &Finding::code);
    return found == findings.end() ? "no finding" : found->message;
}

Answers::Answers(const std::filesystem::path &file)
    : model(openOnCpu(file))
{
    const auto json = QJsonDocument::fromJson(QByteArray::fromStdString(readFile(file.string() + ".json")));
    shape = {json["shape"][0].toInt(), json["shape"][1].toInt(), json["shape"][2].toInt()};
    images = numbersOf(json["images"]);
    logits = numbersOf(json["logits"]);
    for (const QString &name : json["layers"].toObject().keys())
        layers[name.toStdString()] = numbersOf(json["layers"][name]);
}

std::string Answers::differences() const
{
    std::string found;
    const auto compare = [&](const std::string &name, const auto &actual, const auto &expected) {
        if (const double error = largestError(actual, expected); !(error < 2e-5))
            found += fmt::format("{} is off by {}. ", name, error);
    };
    // With no layer to read, far more of the network is fused.
    RunRequest request{shape};
    compare("the fused output", runAll(*model->createRunner(request), images, shape)[0], logits);
    for (const auto &[name, values] : layers)
        request.layers.push_back(name);
    const auto results = runAll(*model->createRunner(request), images, shape);
    compare("the output", results[0], logits);
    for (std::size_t index = 0; index < request.layers.size(); ++index)
        compare(request.layers[index], results[index + 1], layers.at(request.layers[index]));
    return found;
}

std::vector<Finding> Answers::runnerFindings() const
{
    return model->createRunner({shape})->info().findings;
}

void addFileRows(std::initializer_list<const char *> names)
{
    QTest::addColumn<std::string>("file");
    for (const char *name : names)
        QTest::newRow(name) << std::string(name);
}

} // namespace latentlens::test
