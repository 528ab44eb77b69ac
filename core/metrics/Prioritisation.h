#pragma once

#include "core/metrics/algebra/LabelledVectors.h"

#include <vector>

namespace latentlens {

/// One minus the sum of the squared softmax probabilities. High is unsure.
std::vector<float> deepGini(const RowsView &logits);

/// The margin, the best logit minus the second best: a confidence that does not saturate as a probability
/// does.
std::vector<float> predictionLeads(const RowsView &logits);

enum class TestFirst { Highest, Lowest };

/// Every row once. Ties go by row, and undefined scores come last.
std::vector<std::int32_t> testOrder(std::span<const float> scores, TestFirst first = TestFirst::Highest);

/// How early the order finds the misclassified rows, among those with a label. Undefined if none or all are,
/// since every order is then as good.
double apfd(std::span<const std::int32_t> order, std::span<const int> labels,
            std::span<const int> predictions);

} // namespace latentlens
