#include "core/base/Text.h"
#include "core/data/common/Refusals.h"
#include "plugins/stability/model/Readers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

// Not read by Treelite, which drops linear leaves and zero_as_missing without a word, and follows cycles.
namespace latentlens::stability {
namespace {

/// LightGBM takes anything this near to 0 for 0.
constexpr double nearZero = 1e-35F;

enum DecisionBits { Categorical = 1, MissingGoesLeft = 2, MissingKind = 12, ZeroIsMissing = 4 };

/// The header, or one tree.
class Section
{
public:
    Section(std::filesystem::path file, std::string name)
        : m_file(std::move(file))
        , m_name(std::move(name))
    {
    }

    void add(std::string_view line, std::size_t number)
    {
        const std::size_t equals = std::min(line.find('='), line.size());
        m_lines[std::string(line.substr(0, equals))] = {number,
                                                        line.substr(std::min(equals + 1, line.size()))};
    }

    const std::filesystem::path &file() const { return m_file; }
    const std::string &name() const { return m_name; }
    bool has(const std::string &key) const { return m_lines.contains(key); }

    std::vector<std::string> words(const std::string &key) const
    {
        if (!has(key))
            throw damagedModel(m_file, fmt::format("{} has no {}", m_name, key));
        std::vector<std::string> all = split(m_lines.at(key).second, ' ');
        std::erase(all, "");
        return all;
    }

    std::vector<double> numbers(const std::string &key, int count) const
    {
        std::vector<double> values;
        for (const std::string &word : words(key)) {
            const std::optional<double> value = parseNumber(word);
            if (!value)
                throw fault(key, fmt::format("has {}, which is not a number", data::excerpt(word)));
            values.push_back(*value);
        }
        if (std::ssize(values) != count)
            throw fault(key, fmt::format("has {}, not {}", counted(std::ssize(values), "number"), count));
        return values;
    }

    std::vector<int> integers(const std::string &key, int count) const
    {
        std::vector<int> values;
        for (const double value : numbers(key, count)) {
            if (!(std::abs(value) < 1e9) || value != std::floor(value))
                throw fault(key, fmt::format("has {}, which is not a whole number within range", value));
            values.push_back(int(value));
        }
        return values;
    }

    Error fault(const std::string &key, std::string_view cause) const
    {
        return damagedModel(
            m_file, fmt::format("{} of {}, in line {}, {}", key, m_name, m_lines.at(key).first, cause));
    }

private:
    std::filesystem::path m_file;
    std::string m_name;
    std::map<std::string, std::pair<std::size_t, std::string_view>> m_lines;
};

double thresholdOf(const Section &section, double threshold, int decision)
{
    if ((decision & Categorical) != 0)
        throw categoricalSplit(section.file(), section.name());
    const bool zeroGoesLeft = threshold >= 0;
    if ((decision & MissingKind) == ZeroIsMissing && ((decision & MissingGoesLeft) != 0) != zeroGoesLeft)
        throw data::inputError(
            section.file(),
            fmt::format("It was trained with zero_as_missing, and {} parts 0 from the values "
                        "around it. That cannot be verified.",
                        section.name()),
            "Train it without zero_as_missing.");
    if (std::abs(threshold) <= nearZero)
        return zeroGoesLeft ? nearZero : std::nextafter(-nearZero, -1.0);
    return threshold;
}

Tree readTree(const Section &section)
{
    if (section.has("is_linear") && section.integers("is_linear", 1)[0] != 0)
        throw linearLeaves(section.file(), section.name());
    const int leaves = section.integers("num_leaves", 1)[0];
    const std::vector<double> values = section.numbers("leaf_value", leaves);
    const int splits = leaves - 1;
    Tree tree;
    if (splits > 0) {
        const std::vector<int> features = section.integers("split_feature", splits);
        const std::vector<double> thresholds = section.numbers("threshold", splits);
        const std::vector<int> decisions = section.integers("decision_type", splits);
        const std::vector<int> left = section.integers("left_child", splits);
        const std::vector<int> right = section.integers("right_child", splits);
        const auto nodeOf = [&](const std::string &key, int child) {
            if (child >= splits || ~child >= leaves)
                throw section.fault(key, fmt::format("leads to {}, which the tree lacks", child));
            return child < 0 ? splits + ~child : child;
        };
        for (int node = 0; node < splits; ++node)
            tree.nodes.push_back({features[node], thresholdOf(section, thresholds[node], decisions[node]),
                                  nodeOf("left_child", left[node]), nodeOf("right_child", right[node])});
    }
    for (const double &value : values)
        tree.nodes.push_back(tree.leafWith({&value, 1}));
    return tree;
}

std::vector<Section> readSections(const std::filesystem::path &file, std::string_view text)
{
    std::vector<Section> sections{{file, "the header"}};
    std::size_t number = 0;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find('\n'), text.size());
        const std::string_view line = trimmed(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
        ++number;
        // Older versions write no "end of trees".
        if (line == "end of trees" || line == "feature importances:")
            return sections;
        if (line.starts_with("Tree="))
            sections.emplace_back(file, fmt::format("tree {}", sections.size() - 1));
        else
            sections.back().add(line, number);
    }
    throw damagedModel(file, fmt::format("it is cut off at line {}, in {}", number, sections.back().name()));
}

} // namespace

Ensemble readLightGbm(const std::filesystem::path &file, std::string_view text)
{
    const std::vector<Section> sections = readSections(file, text);
    const Section &header = sections.front();
    const int outputs = header.integers("num_class", 1)[0];
    data::checkClassCount(file, outputs);
    const int trees = int(sections.size()) - 1;
    if (outputs < 1 || trees % outputs != 0)
        throw header.fault("num_class", fmt::format("does not fit the {}", counted(trees, "tree")));
    if (header.has("tree_sizes") && std::ssize(header.words("tree_sizes")) != trees)
        throw header.fault("tree_sizes", fmt::format("does not fit the {}", counted(trees, "tree")));
    const std::string objective = header.has("objective") ? join(header.words("objective"), " ") : "custom";
    if (outputs == 1 && !objective.starts_with("binary") && objective != "cross_entropy")
        throw notAClassifier(file, objective);

    Ensemble ensemble{.format = "LightGBM text",
                      .base = std::vector<double>(std::max(outputs, 2)),
                      .features = header.integers("max_feature_idx", 1)[0] + 1,
                      .takesDoubles = true};
    if (header.has("feature_names"))
        ensemble.featureNames = header.words("feature_names");
    if (std::ranges::contains(ensemble.featureNames, "Column_0"))
        ensemble.featureNames.clear();
    for (int number = 0; number < trees; ++number) {
        ensemble.trees.push_back(readTree(sections[number + 1]));
        ensemble.trees.back().firstClass = outputs == 1 ? 1 : number % outputs;
    }
    return ensemble;
}

} // namespace latentlens::stability
