#pragma once

#include "core/diagnosis/Familiarity.h"
#include "core/diagnosis/Problem.h"

#include <set>

namespace latentlens {

/// What the problems and the figures say of one class.
struct ClassDiagnosis
{
    std::vector<std::string> symptoms; ///< Stable codes, such as "label-errors". Empty for a healthy class.
    double misclassifiedShare = undefined; ///< Of its LSCD.
    int rank = 0;                          ///< 1 for the class that stands out most.
    std::string sentence;
};

struct SetDiagnosis
{
    std::vector<ClassDiagnosis> perClass;   ///< Empty for training.
    std::optional<Familiarity> familiarity; ///< Once drift has been looked for.
    std::vector<int> unlikelyLabels;
    std::map<std::string, std::string> obstacles; ///< By kind: why it was not looked for, or not fully.
};

struct Diagnosis
{
    std::vector<Problem> problems; ///< By the share of their set's samples whose errors they explain.
    std::map<int, SetDiagnosis> sets;
    std::vector<Finding> findings; ///< What kept it from looking everywhere.

    /// Of all the set's problems of that kind, each once.
    std::vector<int> rowsOf(int set, std::string_view kind) const;
};

/// An empty list stands for all.
struct DiagnosisRequest
{
    std::set<int> sets;
    std::set<std::string> kinds;
    bool mayLoadModel = true; ///< For features that the project lacks. A model file can hold code.
};

Diagnosis diagnose(const DiagnosisInputs &inputs, const DiagnosisRequest &request = {});

/// From the set's ranked problems.
std::vector<ClassDiagnosis> diagnoseClasses(Evidence &evidence, int set, std::span<const Problem> problems);

} // namespace latentlens
