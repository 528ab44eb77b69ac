#pragma once

#include "plugins/stability/samples/Samples.h"

#include <functional>

namespace latentlens::stability {

/// Up to 1,000 labelled samples from all over the set, on which ways of reading them are compared.
class Trial
{
public:
    /// How another way fares beside the one in use.
    struct Contest
    {
        int wins = 0; ///< Samples that only the other way has right.
        int losses = 0;
        double accuracy = 0;
        double otherAccuracy = 0;

        /// By a sign test.
        bool isClearlyBetter() const;
        bool isClearlyWorse() const { return Contest{losses, wins}.isClearlyBetter(); }
        /// Also by a wide margin, as the best of many ways must be.
        bool isFarBetter() const;
        /// "The model is right on 83% of 300 samples, but on 100%"
        std::string inWords(std::int64_t count) const;
    };

    struct Item
    {
        std::int64_t sample = 0;
        std::vector<double> features;
        int label = 0;
        int prediction = 0;
    };

    Trial(const Samples &samples, const Ensemble &ensemble, Progress &progress);

    const std::vector<Item> &items() const { return m_items; }
    /// NaN without labels.
    double accuracy() const;
    Contest against(const std::function<bool(const Item &)> &isRight) const;
    /// For each class that the labels name, the one that the model seems to give it. One to one.
    std::vector<int> likeliestOrder(int classes) const;

private:
    std::vector<Item> m_items;
};

} // namespace latentlens::stability
