#include "core/base/Text.h"
#include "core/data/common/Refusals.h"
#include "plugins/stability/model/Readers.h"

#include <fmt/format.h>
#include <treelite/c_api.h>
#include <treelite/model_loader.h>
#include <treelite/tree.h>

#include <algorithm>

namespace latentlens::stability {
namespace {

std::int64_t countIn(const JsonValue &value)
{
    const std::int64_t count = parseInteger(value.text()).value_or(-1);
    if (count < 0)
        throw value.fault("is not a count");
    return count;
}

JsonValue treesModel(const JsonValue &booster)
{
    return (booster.has("gbtree") ? booster["gbtree"] : booster)["model"];
}

/// Treelite trusts these parts of the file, and its own refusals name no place.
void checkBooster(const JsonValue &learner)
{
    const std::string objective = learner["objective"]["name"].text();
    const JsonValue parameters = learner["learner_model_param"];
    if (!objective.starts_with("binary:") && !objective.starts_with("multi:"))
        throw notAClassifier(learner.file(), objective);
    if (parameters.has("num_target") && countIn(parameters["num_target"]) > 1)
        throw notAClassifier(learner.file(), objective + " with several labels");
    const std::int64_t outputs = std::max<std::int64_t>(countIn(parameters["num_class"]), 1);
    data::checkClassCount(learner.file(), outputs);

    const JsonValue booster = learner["gradient_booster"];
    if (booster["name"].text() == "gblinear")
        throw linearLeaves(learner.file(), "the booster gblinear");
    const JsonValue model = treesModel(booster);
    const std::vector<JsonValue> trees = model["trees"].items();
    if (model["tree_info"].size() != std::ssize(trees) ||
        (booster.has("weight_drop") && booster["weight_drop"].size() != std::ssize(trees)))
        throw model["trees"].fault("is not as long as the lists that describe it");
    for (int number = 0; number < std::ssize(trees); ++number) {
        const JsonValue &tree = trees[number];
        const JsonValue sizes = tree["tree_param"];
        if (const int output = model["tree_info"][number].integer(); output < 0 || output >= outputs)
            throw model["tree_info"][number].fault("names a class that the model lacks");
        if (sizes.has("size_leaf_vector") && countIn(sizes["size_leaf_vector"]) > 1)
            throw data::inputError(learner.file(), "XGBoost's trees with vector leaves are not read.",
                                   "Train with multi_strategy=\"one_output_per_tree\".");
        if (tree.has("split_type") &&
            std::ranges::any_of(tree["split_type"].items(),
                                [](const JsonValue &type) { return type.integer() != 0; }))
            throw categoricalSplit(learner.file(), fmt::format("tree {}", number));
        const std::int64_t nodes = countIn(sizes["num_nodes"]);
        for (const char *list : {"left_children", "right_children", "split_indices", "split_conditions",
                                 "loss_changes", "sum_hessian"}) {
            if (tree.has(list) && tree[list].size() != nodes)
                throw tree[list].fault(fmt::format("has {} entries for {} nodes", tree[list].size(), nodes));
        }
    }
}

std::unique_ptr<treelite::Model> load(const std::filesystem::path &file, std::string_view text)
{
    TreeliteRegisterLogCallback([](const char *) {});
    TreeliteRegisterWarningCallback([](const char *) {});
    try {
        return treelite::model_loader::LoadXGBoostModelFromJSONString(text,
                                                                      R"({"allow_unknown_field": true})");
    } catch (const std::exception &error) {
        // Its messages start with a time and a line of its source.
        std::string_view detail = error.what();
        if (const std::size_t start = detail.find(": "); detail.starts_with('[') && start != detail.npos)
            detail.remove_prefix(start + 2);
        throw damagedModel(file,
                           fmt::format("Treelite says \"{}\"", trimmed(detail.substr(0, detail.find('\n')))));
    }
}

/// XGBoost's two interfaces use different trees of a model that was stopped early.
void keepRounds(const JsonValue &learner, EnsembleSettings::Rounds rounds, int outputs,
                std::vector<Tree> &trees)
{
    using enum EnsembleSettings::Rounds;
    if (rounds == All || !learner.has("attributes") || !learner["attributes"].has("best_iteration"))
        return;
    const JsonValue sizes = treesModel(learner["gradient_booster"])["gbtree_model_param"];
    const double parallel = sizes.has("num_parallel_tree") ? double(countIn(sizes["num_parallel_tree"])) : 1;
    const double best = double(countIn(learner["attributes"]["best_iteration"])) + 1;
    const double kept = best * outputs * parallel;
    if (kept >= double(trees.size()))
        return;
    if (rounds == Unstated)
        throw Error(Error::Kind::Usage, learner.file(),
                    fmt::format("It was stopped early, and its best round ends after {} of its {}.", kept,
                                counted(std::ssize(trees), "tree")),
                    "Give --rounds best if XGBClassifier runs it, or --rounds all if Booster.predict does.");
    trees.resize(std::size_t(kept));
}

} // namespace

Ensemble readXgBoost(const JsonValue &root, std::string_view text, EnsembleSettings::Rounds rounds)
{
    const JsonValue learner = root["learner"];
    checkBooster(learner);
    const std::unique_ptr<treelite::Model> model = load(root.file(), text);
    Ensemble ensemble{.format = "XGBoost JSON",
                      .base = model->base_scores.AsVector(),
                      .features = model->num_feature,
                      .routesMissing = true};
    const int firstClass = ensemble.classes() == 1 ? 1 : 0;
    // XGBClassifier cuts the output of logitraw at 0.5, as though it were a probability.
    const bool isRaw = learner["objective"]["name"].text() == "binary:logitraw";
    ensemble.base.insert(ensemble.base.begin(), firstClass, isRaw ? 0.5 : 0.0);
    // Treelite applies the weights of dropout only where older versions keep them, beside this object.
    const JsonValue trees = treesModel(learner["gradient_booster"]);

    for (const auto &source : std::get<treelite::ModelPreset<float, float>>(model->variant_).trees) {
        Tree tree{.firstClass = firstClass + model->class_id.at(ensemble.trees.size())};
        const double weight =
            trees.has("weight_drop") ? trees["weight_drop"][int(ensemble.trees.size())].number() : 1;
        for (int node = 0; node < source.num_nodes; ++node) {
            const double value = weight * source.LeafValue(node);
            tree.nodes.push_back(source.IsLeaf(node)
                                     ? tree.leafWith({&value, 1})
                                     : Tree::Node{source.SplitIndex(node),
                                                  singleBelow(source.Threshold(node)), source.LeftChild(node),
                                                  source.RightChild(node), source.DefaultLeft(node)});
        }
        ensemble.trees.push_back(std::move(tree));
    }
    if (learner.has("feature_names"))
        ensemble.featureNames = learner["feature_names"].texts();
    keepRounds(learner, rounds, ensemble.classes() - firstClass, ensemble.trees);
    return ensemble;
}

} // namespace latentlens::stability
