#pragma once

#include "core/base/NeighbourEngine.h"
#include "core/diagnosis/Problem.h"
#include "core/metrics/Dispersion.h"

#include <string>

namespace latentlens {

struct DiagnosedSet
{
    LabelledVectors rows;
    std::span<const float> distances; ///< Its centroidDistances().
    /// Its predictionLeads(), or empty. Unless both sets have them, the centroids stand in.
    std::span<const float> leads;
    /// Of each image's content, or empty. 0 stands for a row without one.
    std::span<const std::uint64_t> hashes;
};

/// In the order in which a sentence prefers them.
enum class Symptom {
    NoSamples,      ///< The set has none of this class.
    NoTraining,     ///< The class has no centroid.
    Collapsed,      ///< Its training vectors are all equal, so there is no ratio.
    LabelErrors,    ///< More likely label errors than a healthy class has.
    Leaks,          ///< Samples that are also in the training set.
    TooFewSamples,  ///< Too few to judge the four below.
    Dispersed,      ///< Clearly farther from the centroid than training is.
    Shifted,        ///< Lies to one side of the centroid.
    Confused,       ///< Loses far more accuracy than the other classes do.
    Narrow,         ///< Clearly nearer to the centroid than training is.
    BiasedTraining, ///< So few training samples that their LSCD is too low.
};

/// Stable and in kebab-case, such as "label-errors".
std::string_view symptomCode(Symptom symptom);

struct LabelError
{
    std::int32_t row = 0;
    int suggestedClass = noClass;
};

struct Leak
{
    std::int32_t row = 0;
    std::int32_t trainingRow = 0;
    bool sameContent = false; ///< Found by its hash, not by its vector.
};

struct ClassDiagnosis
{
    Dispersion dispersion;
    std::int64_t trainingCount = 0;
    std::int64_t misclassified = 0;
    double misclassifiedShare = undefined; ///< Of the class's LSCD.
    /// From the centroid to the mean of the class's samples, in units of its training LSCD.
    double shift = undefined;
    /// The other class that most of the farthest tenth lie nearest to, their share, and their rows.
    int rival = noClass;
    double rivalShare = undefined;
    std::vector<std::int32_t> rivalRows;
    /// Most confident first. A healthy class may list a few without having the symptom.
    std::vector<LabelError> labelErrors;
    std::vector<Leak> leaks;

    std::vector<Symptom> symptoms; ///< In the enum's order; empty for a healthy class.
    double severity = 0;           ///< 0 for a healthy class. It serves only to sort.
    int rank = 0;                  ///< 1 for the class that stands out most.
    std::string sentence;          ///< Does not start with the class's own name.

    bool has(Symptom symptom) const;
};

struct Diagnosis
{
    std::vector<ClassDiagnosis> perClass;
    std::vector<int> ranking; ///< Every class, by rank.
    std::vector<Leak> leaks;  ///< Of all rows, with a label or not, by row.
    /// False where different inputs get equal vectors by chance, so that only hashes could show leaks.
    bool vectorsShowLeaks = true;
    std::vector<Detection> detections; ///< Empty until detectProblems() has gone over all this.
};

/// Diagnoses a set other than the training set, given its scoreDispersion() and a name for each class.
Diagnosis diagnose(const DiagnosedSet &set, const DiagnosedSet &training, const Centroids &centroids,
                   const SetDispersion &dispersion, std::span<const std::string> classNames,
                   NeighbourEngine *engine = nullptr, Progress &progress = Progress::none());

} // namespace latentlens
