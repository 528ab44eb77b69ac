#include "core/base/Limits.h"
#include "plugins/stability/model/Readers.h"

#include <fmt/format.h>

#include <numeric>

namespace latentlens::stability {
namespace {

Tree readTree(const JsonValue &json, int outputs, bool isSingle)
{
    const JsonValue left = json["left"];
    const JsonValue right = json["right"];
    const JsonValue features = json["feature"];
    const JsonValue thresholds = json["threshold"];
    const JsonValue values = json["value"];
    const bool normalises = json.has("normalize") && json["normalize"].text() == "true";
    Tree tree{.firstClass = outputs == 1 ? 1 : 0, .width = outputs};
    for (int node = 0; node < left.size(); ++node) {
        if (left[node].integer() != -1 || right[node].integer() != -1) {
            const double threshold = thresholds[node].number();
            tree.nodes.push_back({features[node].integer(), isSingle ? singleAtMost(threshold) : threshold,
                                  left[node].integer(), right[node].integer()});
            continue;
        }
        std::vector<double> leaf = values[node].numbers();
        if (std::ssize(leaf) != outputs)
            throw values[node].fault(fmt::format("has {} values for {} outputs", leaf.size(), outputs));
        if (const double sum = std::accumulate(leaf.begin(), leaf.end(), 0.0); normalises && sum != 0) {
            for (double &value : leaf)
                value /= sum;
        }
        tree.nodes.push_back(tree.leafWith(leaf));
    }
    return tree;
}

} // namespace

Ensemble readVote(const JsonValue &root)
{
    const std::string last = root["post_process"].text();
    if (last != "none" && last != "divisor" && last != "softmax" && last != "sigmoid")
        throw root["post_process"].fault("is none of none, divisor, softmax and sigmoid");
    const std::vector<JsonValue> trees = root["trees"].items();
    if (trees.empty())
        return {};
    const int outputs = trees[0]["nb_outputs"].integer();
    if (outputs < 1 || outputs > limits::classes)
        throw trees[0]["nb_outputs"].fault(fmt::format("is not from 1 to {}", limits::classes));
    if (outputs == 1 && last != "sigmoid")
        throw notAClassifier(root.file(), "one output without a sigmoid");

    // The export script adds "precision", "classes" and "feature_names".
    const bool isSingle = root.has("precision") && root["precision"].text() == "single";
    Ensemble ensemble{.format = "VoTE JSON",
                      .base = std::vector<double>(std::max(outputs, 2)),
                      .divisor = last == "divisor" ? double(trees.size()) : 1,
                      .features = trees[0]["nb_inputs"].integer(),
                      .takesDoubles = !isSingle};
    if (root.has("classes"))
        ensemble.classNames = root["classes"].texts();
    if (root.has("feature_names"))
        ensemble.featureNames = root["feature_names"].texts();
    for (const JsonValue &tree : trees) {
        if (tree["nb_inputs"].integer() != ensemble.features || tree["nb_outputs"].integer() != outputs)
            throw tree.fault("has other counts of inputs or outputs than the first tree");
        ensemble.trees.push_back(readTree(tree, outputs, isSingle));
    }
    return ensemble;
}

} // namespace latentlens::stability
