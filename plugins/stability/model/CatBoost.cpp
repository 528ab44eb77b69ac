#include "core/data/common/Refusals.h"
#include "plugins/stability/model/Readers.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens::stability {
namespace {

constexpr int deepestObliviousTree = 16;

/// A value above the border goes right.
Tree::Node splitOf(const JsonValue &split)
{
    if (split.has("split_type") && split["split_type"].text() != "FloatFeature")
        throw categoricalSplit(split.file(), split.place());
    return {split["float_feature_index"].integer(), singleAtMost(float(split["border"].number()))};
}

/// Each level has one split, which gives one bit of the leaf's number, the first split the lowest.
void readObliviousTree(const JsonValue &json, Tree &tree)
{
    const std::vector<JsonValue> splits =
        json["splits"].isList() ? json["splits"].items() : std::vector<JsonValue>();
    const std::vector<double> values = json["leaf_values"].numbers();
    const int depth = int(splits.size());
    if (depth > deepestObliviousTree || values.size() != std::size_t(tree.width) << depth)
        throw json.fault(fmt::format("has {} leaf values for {} splits", values.size(), depth));
    for (int level = 0; level < depth; ++level) {
        Tree::Node node = splitOf(splits[depth - 1 - level]);
        for (int count = 0; count < 1 << level; ++count) {
            node.left = 2 * int(tree.nodes.size()) + 1;
            node.right = node.left + 1;
            tree.nodes.push_back(node);
        }
    }
    for (std::size_t first = 0; first < values.size(); first += tree.width)
        tree.nodes.push_back(tree.leafWith(std::span(values).subspan(first, tree.width)));
}

int readBranch(const JsonValue &json, Tree &tree)
{
    const int index = int(tree.nodes.size());
    if (!json.has("split")) {
        const std::vector<double> values = json["value"].numbers();
        if (std::ssize(values) != tree.width)
            throw json.fault(fmt::format("has {} values for {} outputs", values.size(), tree.width));
        tree.nodes.push_back(tree.leafWith(values));
        return index;
    }
    tree.nodes.push_back(splitOf(json["split"]));
    const int left = readBranch(json["left"], tree);
    const int right = readBranch(json["right"], tree);
    tree.nodes[index].left = left;
    tree.nodes[index].right = right;
    return index;
}

void readModelInfo(const JsonValue &info, Ensemble &ensemble)
{
    if (info.has("params") && info["params"].has("loss_function")) {
        const std::string loss = info["params"]["loss_function"]["type"].text();
        if (loss != "Logloss" && loss != "CrossEntropy" && loss != "Focal" && !loss.starts_with("MultiClass"))
            throw notAClassifier(info.file(), loss);
    }
    if (info.has("binclass_probability_threshold"))
        throw data::inputError(
            info.file(), "It has a probability threshold of its own.",
            "Move the threshold into the bias with set_scale_and_bias, and save it again.");
    if (!info.has("class_params"))
        return;
    const JsonValue names = info["class_params"]["class_names"];
    for (const JsonValue &label : info["class_params"]["class_to_label"].items())
        ensemble.classNames.push_back(names.size() > 0 ? names[label.integer()].text() : label.text());
}

} // namespace

Ensemble readCatBoost(const JsonValue &root)
{
    const JsonValue features = root["features_info"];
    for (const char *kind : {"categorical_features", "text_features", "embedding_features"}) {
        if (features.has(kind) && features[kind].size() > 0)
            throw categoricalSplit(root.file(), features[kind].place());
    }
    Ensemble ensemble{.format = "CatBoost JSON", .features = features["float_features"].size()};
    for (const JsonValue &feature : features["float_features"].items())
        ensemble.featureNames.push_back(feature.has("feature_id") ? feature["feature_id"].text() : "");
    if (root.has("model_info"))
        readModelInfo(root["model_info"], ensemble);

    const bool isOblivious = root.has("oblivious_trees");
    const std::vector<JsonValue> trees = root[isOblivious ? "oblivious_trees" : "trees"].items();
    const bool isScaled = root.has("scale_and_bias");
    const double scale = isScaled ? root["scale_and_bias"][0].number() : 1;
    ensemble.base = isScaled ? root["scale_and_bias"][1].numbers() : std::vector<double>();
    // Older files have one bias or none, whatever the count of outputs.
    if (ensemble.base.size() < 2 && isOblivious && !trees.empty() && trees[0]["splits"].isList()) {
        const int outputs =
            trees[0]["leaf_values"].size() >> std::min(trees[0]["splits"].size(), deepestObliviousTree);
        ensemble.base.assign(std::max(outputs, 1), ensemble.base.empty() ? 0 : double(ensemble.base[0]));
    }
    ensemble.base.resize(std::max(ensemble.classes(), 1));
    data::checkClassCount(root.file(), ensemble.classes());
    const int outputs = ensemble.classes();
    if (outputs == 1)
        ensemble.base.insert(ensemble.base.begin(), 0);

    for (const JsonValue &json : trees) {
        Tree &tree = ensemble.trees.emplace_back(outputs == 1 ? 1 : 0, outputs);
        if (isOblivious)
            readObliviousTree(json, tree);
        else
            readBranch(json, tree);
        for (double &value : tree.values)
            value *= scale;
    }
    return ensemble;
}

} // namespace latentlens::stability
