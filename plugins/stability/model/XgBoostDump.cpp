#include "core/base/Text.h"
#include "core/data/common/Refusals.h"
#include "plugins/stability/model/Readers.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace latentlens::stability {
namespace {

/// Gathers the nodes of either kind of dump, which come in any order and name their features.
class DumpBuilder
{
public:
    explicit DumpBuilder(std::filesystem::path file)
        : m_file(std::move(file))
    {
    }

    void startTree() { m_trees.emplace_back(); }
    void addLeaf(int id, double value)
    {
        const double single = float(value);
        place(id, m_trees.back().leafWith({&single, 1}));
    }
    void addSplit(int id, const std::string &feature, double threshold, int yes, int no, int missing)
    {
        const int name = m_numberOfName.emplace(feature, int(m_numberOfName.size())).first->second;
        place(id, {name, singleBelow(threshold), yes, no, missing == yes});
    }

    Ensemble finish(const DumpSettings &settings)
    {
        const int outputs = settings.classes == 2 ? 1 : settings.classes;
        const int firstClass = settings.classes - outputs;
        if (std::ssize(m_trees) % outputs != 0)
            throw data::inputError(m_file,
                                   fmt::format("Its {} do not divide among {} classes.",
                                               counted(std::ssize(m_trees), "tree"), outputs),
                                   "Check --dump-classes, and that the file is whole.");
        const std::vector<double> &margins = settings.baseMargins;
        if (margins.size() > 1 && std::ssize(margins) != outputs)
            throw Error(Error::Kind::Usage, {},
                        fmt::format("--base-margin has {} numbers for {}.", margins.size(),
                                    counted(outputs, "output")),
                        "Give one, or one for each class of a multi-class model.");
        Ensemble ensemble{.format = "XGBoost dump",
                          .trees = std::move(m_trees),
                          .base = std::vector<double>(settings.classes),
                          .isDump = true,
                          .routesMissing = true};
        for (int output = 0; output < outputs && !margins.empty(); ++output)
            ensemble.base[firstClass + output] = margins[output % margins.size()];
        const std::vector<int> features = nameFeatures(ensemble);
        for (int number = 0; number < std::ssize(ensemble.trees); ++number) {
            Tree &tree = ensemble.trees[number];
            tree.firstClass = firstClass + number % outputs;
            renumber(tree, number, features);
        }
        return ensemble;
    }

private:
    static constexpr int absent = -1;

    void place(int id, const Tree::Node &node)
    {
        std::vector<Tree::Node> &nodes = m_trees.back().nodes;
        const int number = int(m_trees.size()) - 1;
        m_slots += std::max<std::int64_t>(std::int64_t(id) + 1 - std::ssize(nodes), 0);
        // Pruning leaves gaps among the numbers, but none this wide.
        if (id < 0 || m_slots > 50'000'000)
            throw damagedModel(m_file, fmt::format("tree {} has a node with the number {}", number, id));
        if (id >= std::ssize(nodes))
            nodes.resize(std::size_t(id) + 1, {.feature = absent});
        if (nodes[id].feature != absent)
            throw damagedModel(m_file, fmt::format("tree {} has node {} twice", number, id));
        nodes[id] = node;
    }

    /// The feature of each name: its number if all are like f3 or 3, and else a place in the list of names.
    std::vector<int> nameFeatures(Ensemble &ensemble) const
    {
        std::vector<int> features(m_numberOfName.size());
        std::vector<std::string> names(m_numberOfName.size());
        for (const auto &[name, number] : m_numberOfName) {
            const auto index = parseInteger(std::string_view(name).substr(name.starts_with('f') ? 1 : 0));
            ensemble.hasOnlyNames = ensemble.hasOnlyNames || !index;
            features[number] =
                int(std::clamp<std::int64_t>(index.value_or(0), -2'000'000'000, 2'000'000'000));
            names[number] = name;
        }
        for (int number = 0; number < std::ssize(features); ++number) {
            features[number] = ensemble.hasOnlyNames ? number : features[number];
            ensemble.features = std::max(ensemble.features, features[number] + 1);
        }
        if (ensemble.hasOnlyNames)
            ensemble.featureNames = std::move(names);
        return features;
    }

    void renumber(Tree &tree, int number, std::span<const int> features) const
    {
        const auto require = [&](int id) {
            if (id < 0 || id >= std::ssize(tree.nodes) || tree.nodes[id].feature == absent)
                throw damagedModel(
                    m_file, fmt::format("tree {} lacks node {}, so the file may be cut off", number, id));
        };
        require(0);
        std::vector<Tree::Node *> splits;
        for (Tree::Node &node : tree.nodes) {
            if (node.isLeaf() || node.feature == absent)
                continue;
            require(node.left);
            require(node.right);
            splits.push_back(&node);
        }
        for (Tree::Node *split : splits)
            split->feature = features[split->feature];
    }

    std::filesystem::path m_file;
    std::vector<Tree> m_trees;
    std::map<std::string, int> m_numberOfName;
    std::int64_t m_slots = 0;
};

Error indicatorSplit(const std::filesystem::path &file, std::string_view place)
{
    return data::inputError(
        file,
        fmt::format("It splits on a True or False feature ({}), and a dump leaves out that threshold.",
                    place),
        "Give the file from save_model.");
}

void readBranch(const JsonValue &json, DumpBuilder &builder)
{
    const int id = json["nodeid"].integer();
    if (json.has("leaf"))
        return builder.addLeaf(id, json["leaf"].number());
    if (!json.has("split_condition"))
        throw indicatorSplit(json.file(), json.place());
    if (json["split_condition"].isList())
        throw categoricalSplit(json.file(), json.place());
    builder.addSplit(id, json["split"].text(), json["split_condition"].number(), json["yes"].integer(),
                     json["no"].integer(), json["missing"].integer());
    for (const JsonValue &child : json["children"].items())
        readBranch(child, builder);
}

/// The text after the key, up to the next comma.
std::string_view after(std::string_view line, std::string_view key)
{
    const std::size_t start = line.rfind(key);
    line = start == line.npos ? std::string_view() : line.substr(start + key.size());
    return line.substr(0, line.find(','));
}

} // namespace

Ensemble readXgBoostJsonDump(const JsonValue &root, const DumpSettings &settings)
{
    DumpBuilder builder(root.file());
    for (const JsonValue &tree : root.items()) {
        builder.startTree();
        readBranch(tree, builder);
    }
    return builder.finish(settings);
}

Ensemble readXgBoostTextDump(const std::filesystem::path &file, std::string_view text,
                             const DumpSettings &settings)
{
    DumpBuilder builder(file);
    const std::vector<std::string> lines = split(text, '\n');
    bool isStarted = false;
    bool isAnnounced = false;
    for (std::size_t index = 0; index < lines.size(); ++index) {
        const std::string_view line = trimmed(lines[index]);
        const auto number = [&](std::string_view field) {
            if (const auto value = parseNumber(field); value && std::abs(*value) < 1e39)
                return *value;
            throw damagedModel(file,
                               fmt::format("line {} is no whole node: {}", index + 1, data::excerpt(line)));
        };
        const auto id = [&](std::string_view field) { return int(std::clamp(number(field), -1.0, 2e9)); };
        if (line.empty())
            continue;
        if (line.starts_with("booster[") || (line.starts_with("0:") && !isAnnounced) || !isStarted)
            builder.startTree();
        isStarted = true;
        isAnnounced = line.starts_with("booster[");
        if (isAnnounced)
            continue;
        const std::size_t colon = line.find(':');
        const int node = id(line.substr(0, colon));
        const std::string_view rest = line.substr(colon + 1);
        const std::size_t end = rest.rfind("] yes=");
        if (!rest.starts_with('[') || end == rest.npos) {
            builder.addLeaf(node, number(after(rest, "leaf=")));
            continue;
        }
        const std::string_view test = rest.substr(1, end - 1);
        const std::size_t less = test.rfind('<');
        if (less == test.npos && !test.contains('{'))
            throw indicatorSplit(file, fmt::format("line {}", index + 1));
        if (less == test.npos)
            throw categoricalSplit(file, fmt::format("line {}", index + 1));
        builder.addSplit(node, std::string(test.substr(0, less)), number(test.substr(less + 1)),
                         id(after(rest, "] yes=")), id(after(rest, ",no=")), id(after(rest, ",missing=")));
    }
    return builder.finish(settings);
}

} // namespace latentlens::stability
