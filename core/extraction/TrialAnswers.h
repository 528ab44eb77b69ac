#pragma once

#include "core/extraction/ClassMap.h"

#include <map>

namespace latentlens {

/// What a model made of one labelled image.
struct TrialAnswer
{
    int label = 0; ///< A position in the training set's label names.
    int prediction = 0;
    Eigen::RowVectorXf logits;
};

/// By sample, so that two set-ups are compared on the same images.
using TrialAnswers = std::map<int, TrialAnswer>;

/// How well a set-up fits one image.
struct SampleFit
{
    bool isRight = false;
    double loss = 0;   ///< Cross-entropy.
    double margin = 0; ///< The label's logit less the best other, in deviations of the image's logits.
};

/// How well a set-up fits the images, and whether another fits clearly better.
class TrialFit
{
public:
    TrialFit() = default;
    /// The training set is the first of the map.
    TrialFit(const TrialAnswers &answers, const ClassMap &map);

    /// These are NaN without any image.
    double accuracy() const;
    double loss() const;

    /// The images that this alone has right, and those that the other alone has.
    std::pair<int, int> winsAndLosses(const TrialFit &other) const;
    /// It is right on more images than chance explains.
    bool isMoreAccurate(const TrialFit &other) const;
    /// That, by 15 points, or by 8 that also halve the errors.
    bool isFarMoreAccurate(const TrialFit &other) const;
    /// Training has minimised the loss under the true set-up, which shows it where accuracy hardly differs.
    bool isLikelier(const TrialFit &other) const;

private:
    /// The mean of a paired difference, in standard errors.
    double lead(const TrialFit &other, double SampleFit::*figure) const;

    std::map<int, SampleFit> m_samples;
};

} // namespace latentlens
