#include "plugins/stability/model/ReadEnsemble.h"

#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/data/common/Refusals.h"
#include "core/data/common/TextFile.h"
#include "plugins/stability/model/Readers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace latentlens::stability {
namespace fs = std::filesystem;
using data::inputError;
namespace {

constexpr std::uint64_t largestFile = 1'000'000'000;
constexpr double largestLeaf = 1e100;

Error foreignFile(const fs::path &file)
{
    return inputError(file, "It is not a tree ensemble of a known format.",
                      "Give XGBoost's JSON or dump, LightGBM's text, CatBoost's JSON or VoTE's JSON.");
}

/// The libraries' other formats, each with its way to one that is read.
void refuseBinaryFormats(const fs::path &file, std::string_view head)
{
    if (head.empty())
        throw inputError(file, "The file is empty.", "Save or copy the model again.");
    if (head.starts_with("CBM1"))
        throw inputError(file, "It is in CatBoost's binary format.",
                         "Save it with save_model(\"model.json\", format=\"json\").");
    if (head.starts_with("{L") || head.starts_with("binf"))
        throw inputError(file, "It is in one of XGBoost's binary formats.",
                         "Save it with save_model(\"model.json\").");
    if (head.starts_with('\x80') || head.starts_with("\x78\x5e") || head.starts_with("\x78\x9c"))
        throw inputError(file, "It is a Python pickle, which is never loaded since it can run code.",
                         "For a scikit-learn forest, run export_model.py sklearn:FILE --out forest.json. "
                         "Save another model with its library's save_model.");
    if (!head.starts_with("\x1f\x8b") && !data::looksLikeText(head) && !data::looksLikeSpoiltText(head))
        throw foreignFile(file);
}

Ensemble readAnyFormat(const fs::path &file, const EnsembleSettings &settings)
{
    const InputFile input(file);
    if (input.size() > largestFile)
        throw Error(
            Error::Kind::Limit, file,
            fmt::format("It is larger than the limit of {} bytes for an ensemble.", grouped(largestFile)),
            "Train fewer or shallower trees.");
    refuseBinaryFormats(file, input.head(4096));
    const std::string text = data::readText(file);
    const std::string_view start =
        std::string_view(text).substr(std::min(text.find_first_not_of(" \t\n"), text.size()));
    if (trimmed(start.substr(0, start.find('\n'))) == "tree")
        return readLightGbm(file, text);
    if (start.starts_with("booster[") || start.starts_with("0:[") || start.starts_with("0:leaf"))
        return readXgBoostTextDump(file, text, settings.dump);
    if (!start.starts_with('{') && !start.starts_with('['))
        throw foreignFile(file);

    const JsonDocument document(file, text);
    const JsonValue root = document.root();
    if (root.has("learner"))
        return readXgBoost(root, text, settings.rounds);
    if (root.has("features_info"))
        return readCatBoost(root);
    if (root.has("trees") && root.has("post_process"))
        return readVote(root);
    if (root.isList() && root.size() > 0 && root[0].has("nodeid"))
        return readXgBoostJsonDump(root, settings.dump);
    if (root.has("tree_info"))
        throw inputError(file, "It is LightGBM's JSON dump.",
                         "Save the model with save_model(\"model.txt\").");
    throw foreignFile(file);
}

void checkTree(const fs::path &file, const Ensemble &ensemble, int number)
{
    const Tree &tree = ensemble.trees[number];
    const auto fault = [&](int node, std::string_view cause) {
        return damagedModel(file, fmt::format("node {} of tree {} {}", node, number, cause));
    };
    if (tree.nodes.empty())
        throw damagedModel(file, fmt::format("tree {} has no nodes", number));
    if (tree.firstClass < 0 || tree.firstClass > ensemble.classes() - tree.width)
        throw damagedModel(file, fmt::format("tree {} scores a class that the model lacks", number));

    std::vector<bool> isReached(tree.nodes.size());
    isReached[0] = true;
    for (std::vector<std::pair<int, int>> waiting{{0, 0}}; !waiting.empty();) {
        const auto [index, depth] = waiting.back();
        waiting.pop_back();
        const Tree::Node &node = tree.nodes[index];
        if (node.isLeaf()) {
            if (!std::ranges::all_of(std::span(tree.values).subspan(node.firstValue, tree.width),
                                     [](double value) { return std::abs(value) < largestLeaf; }))
                throw fault(index, "has a value that is infinite, huge or not a number");
            continue;
        }
        if (depth == deepestTree)
            throw Error(Error::Kind::Limit, file,
                        fmt::format("Tree {} is deeper than the limit of {}.", number, grouped(deepestTree)),
                        "Train shallower trees.");
        if (node.feature < 0 || node.feature >= ensemble.features)
            throw fault(index, fmt::format("tests feature {}, but the model has {}, numbered from 0",
                                           node.feature, counted(ensemble.features, "feature")));
        if (std::isnan(node.threshold))
            throw fault(index, "has a threshold that is not a number");
        for (const int child : {node.left, node.right}) {
            if (child < 0 || child >= std::ssize(tree.nodes))
                throw fault(index, fmt::format("leads to node {}, which the tree lacks", child));
            if (isReached[child])
                throw fault(index, fmt::format("leads to node {} again, so the tree has a cycle", child));
            isReached[child] = true;
            waiting.emplace_back(child, depth + 1);
        }
    }
}

} // namespace

Ensemble readEnsemble(const fs::path &file, const EnsembleSettings &settings)
{
    Ensemble ensemble = readAnyFormat(file, settings);
    if (!std::isnan(settings.missing) && !ensemble.routesMissing)
        throw Error(Error::Kind::Usage, file, "It is not XGBoost's, so no number stands for a missing value.",
                    "Leave out --missing.");
    ensemble.missing = MissingValue(settings.missing);
    if (ensemble.trees.empty())
        throw inputError(file, "The model has no trees.", "Train it, and save it again.");
    if (ensemble.features > mostFeatures)
        throw Error(Error::Kind::Limit, file,
                    fmt::format("It has {}, past the limit of {}.", counted(ensemble.features, "feature"),
                                grouped(mostFeatures)),
                    "Train on fewer features.");
    if (!std::ranges::all_of(ensemble.base, [](double score) { return std::abs(score) < largestLeaf; }))
        throw damagedModel(file, "its base score is infinite, huge or not a number");
    for (int number = 0; number < std::ssize(ensemble.trees); ++number)
        checkTree(file, ensemble, number);
    if (std::ssize(ensemble.featureNames) != ensemble.features ||
        std::ranges::contains(ensemble.featureNames, ""))
        ensemble.featureNames.clear();
    if (std::ssize(ensemble.classNames) != ensemble.classes())
        ensemble.classNames.clear();
    return ensemble;
}

Error damagedModel(const fs::path &file, std::string_view cause)
{
    return inputError(file, fmt::format("The model is damaged: {}.", cause), "Save or copy it again.");
}

Error categoricalSplit(const fs::path &file, std::string_view place)
{
    return inputError(file, fmt::format("Categorical splits cannot be verified, and {} has one.", place),
                      "Encode the categories as numbers, one column each, and train again.");
}

Error linearLeaves(const fs::path &file, std::string_view place)
{
    return inputError(file, fmt::format("Linear leaves cannot be verified, and {} has them.", place),
                      "Train trees whose leaves are constants.");
}

Error notAClassifier(const fs::path &file, std::string_view objective)
{
    return inputError(
        file,
        fmt::format("It is not a classifier with one answer for each sample: its objective is {}.",
                    data::excerpt(objective)),
        "Give a binary or multi-class model.");
}

} // namespace latentlens::stability
