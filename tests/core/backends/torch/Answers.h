#pragma once

#include "core/model/OpenModel.h"
#include "tests/support/TestSupport.h"

#include <QJsonValue>

#include <map>

namespace latentlens::test {

std::vector<float> numbersOf(const QJsonValue &list);

/// As a share of the largest expected value. Infinite where the sizes differ or a value is not a number.
double largestError(std::span<const float> actual, std::span<const float> expected);

std::shared_ptr<const Model> openOnCpu(const std::filesystem::path &file);

/// The logits, then the layers.
std::vector<std::vector<float>> runAll(Runner &runner, std::span<const float> images, ImageShape shape);

/// The message of the finding with that code, or "no finding".
std::string findingOf(const std::vector<Finding> &findings, std::string_view code);

/// A model of the fixtures, and what PyTorch gives for it.
struct Answers
{
    explicit Answers(const std::filesystem::path &file);

    /// Empty if the model gives PyTorch's logits, and its hooks' values when those layers are asked for.
    std::string differences() const;

    std::vector<Finding> runnerFindings() const;

    std::shared_ptr<const Model> model;
    ImageShape shape;
    std::vector<float> images;
    std::vector<float> logits;
    std::map<std::string, std::vector<float>> layers;
};

/// Adds the column "file", with a row for each name.
void addFileRows(std::initializer_list<const char *> names);

} // namespace latentlens::test
