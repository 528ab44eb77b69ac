#pragma once

#include "core/base/Finding.h"

#include <span>
#include <string>
#include <vector>

namespace latentlens::stability {

/// Whatever its library's rule, a node sends x left if x <= threshold, in double precision.
struct Tree
{
    struct Node
    {
        int feature = 0;
        double threshold = 0;
        int left = -1;
        int right = -1;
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
    bool mayHaveMoreFeatures = false; ///< The file shows only those that its trees test.
    bool hasOnlyNames = false;        ///< Nor does it say in which order they come.
    bool takesDoubles = false;
    std::vector<std::string> featureNames;
    std::vector<std::string> classNames;
    std::vector<Finding> findings;

    int classes() const { return int(base.size()); }

    /// Before any softmax. Asks only for the features that it tests.
    template <typename Features>
    std::vector<double> scoresFrom(const Features &valueOf) const
    {
        std::vector<double> sums = base;
        for (const Tree &tree : trees) {
            const Tree::Node *node = tree.nodes.data();
            while (!node->isLeaf())
                node = &tree.nodes[valueOf(node->feature) <= node->threshold ? node->left : node->right];
            for (int offset = 0; offset < tree.width; ++offset)
                sums[tree.firstClass + offset] += tree.values[node->firstValue + offset];
        }
        for (double &sum : sums)
            sum /= divisor;
        return sums;
    }

    std::vector<double> scores(std::span<const double> point) const;
    int predict(std::span<const double> point) const;
};

/// A tie goes to the lowest class.
int winnerOf(std::span<const double> scores);

/// For a library that rounds its input to single precision: the largest x that then is at most, or below, t.
double singleAtMost(double threshold);
double singleBelow(double threshold);

} // namespace latentlens::stability
