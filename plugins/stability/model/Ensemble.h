#pragma once

#include <cmath>
#include <span>
#include <string>
#include <vector>

namespace latentlens::stability {

/// What an ensemble takes for missing: NaN, and perhaps all that rounds to one number in single precision.
struct MissingValue
{
    MissingValue() = default;
    explicit MissingValue(double number);

    bool holds(double x) const { return !(x < low || x > high); }

    double value = NAN;
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
};

/// Whatever its library's rule, a node sends x left if x <= threshold, in double precision, unless x is
/// missing.
struct Tree
{
    struct Node
    {
        int feature = 0;
        double threshold = 0;
        int left = -1;
        int right = -1;
        bool missingGoesLeft = false;
        int firstValue = -1; ///< Of a leaf, in values.

        bool isLeaf() const { return firstValue >= 0; }
    };

    /// A leaf adds to the scores of this many classes, from the first: of one, or of all.
    int firstClass = 0;
    int width = 1;
    std::vector<Node> nodes; ///< The root comes first.
    std::vector<double> values;

    /// Keeps the values, and returns a node that refers to them.
    Node leafWith(std::span<const double> leafValues);
};

/// A classifier. With two classes and one output, class 0 scores 0.
struct Ensemble
{
    std::string format;
    std::vector<Tree> trees;
    std::vector<double> base; ///< One for each class.
    double divisor = 1;
    int features = 0;
    bool isDump = false;       ///< The file shows only the features that its trees test.
    bool hasOnlyNames = false; ///< Nor does it say in which order they come.
    bool takesDoubles = false;
    bool routesMissing = false; ///< Whether its nodes say where a missing value goes.
    MissingValue missing;
    std::vector<std::string> featureNames;
    std::vector<std::string> classNames;

    int classes() const { return int(base.size()); }

    /// Before any softmax. Asks only for the features that it tests.
    template <typename Features>
    std::vector<double> scoresFrom(const Features &valueOf) const
    {
        std::vector<double> sums = base;
        for (const Tree &tree : trees) {
            const Tree::Node *node = tree.nodes.data();
            while (!node->isLeaf()) {
                const double x = valueOf(node->feature);
                const bool goesLeft = missing.holds(x) ? node->missingGoesLeft : x <= node->threshold;
                node = &tree.nodes[goesLeft ? node->left : node->right];
            }
            for (int offset = 0; offset < tree.width; ++offset)
                sums[tree.firstClass + offset] += tree.values[node->firstValue + offset];
        }
        for (double &sum : sums)
            sum /= divisor;
        return sums;
    }

    std::vector<double> scores(std::span<const double> point) const;
    int predict(std::span<const double> point) const;
    /// Whether some node would send this value the other way if it were missing.
    bool diverts(double value) const;
};

/// A tie goes to the lowest class.
int winnerOf(std::span<const double> scores);

/// For a library that rounds its input to single precision: the largest x that then is at most, or below, t.
double singleAtMost(double threshold);
double singleBelow(double threshold);

} // namespace latentlens::stability
