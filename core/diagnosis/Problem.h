#pragma once

#include "core/base/Matrix.h"

#include <string>
#include <vector>

namespace latentlens {

/// Some samples of one set that have the same thing wrong with them.
struct Problem
{
    int classIndex = noClass; ///< The class that it is about, if any.
    int rival = noClass;      ///< What its samples are most often taken for.
    std::string title;        ///< A few words.
    std::string sentence;     ///< With its figures.
    std::string nextStep;
    double explainedErrors = 0;    ///< How many fewer errors the set would show without it.
    std::vector<int> rows;         ///< The most typical first.
    std::vector<int> trainingRows; ///< To hold the samples against. Without any, their nearest are taken.
    bool pairsRows = false;        ///< Each training row belongs to the sample in its place.
    std::vector<int> suggested;    ///< A class for each sample, or empty.
    bool isOneOfSeveral = false;   ///< Its kind, set and class do not tell it from others, but its rows do.
    std::string condition;         ///< Under which the samples fail, such as "rotate=90".

    // A detector leaves these alone.
    std::string id;
    std::string kind;
    int set = 0;
};

} // namespace latentlens
