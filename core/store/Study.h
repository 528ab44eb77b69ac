#pragma once

#include "core/base/Finding.h"
#include "core/model/Preprocessing.h"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace latentlens {

inline constexpr const char *trainingSetName = "train";

struct StudySet
{
    std::string name;
    std::filesystem::path path;
    std::string format;
    std::string contentHash;
    std::string tableKey; ///< The run that holds its LatentTable.

    /// Where it was, if the project has moved and finds something both there and at its relative path.
    std::filesystem::path formerPath;

    bool operator==(const StudySet &) const = default;
};

/// What a project is about now: one latent space and the sets in it.
struct Study
{
    std::filesystem::path model;       ///< Empty for ready-made vectors.
    std::filesystem::path formerModel; ///< As StudySet::formerPath.
    std::string modelHash;
    std::string modelFormat;
    std::string device; ///< What ran the model last.
    std::string layer;
    std::string output;
    Preprocessing preprocessing;
    std::vector<std::string> classNames;
    bool classNamesFromUser = false;
    std::vector<StudySet> sets; ///< The training set comes first.
    /// The parameters that later runs inherit, as they were typed. None of them is a path.
    std::map<std::string, std::string> settings;
    std::vector<Finding> findings;

    int classCount() const { return int(classNames.size()); }
    bool operator==(const Study &) const = default;
};

} // namespace latentlens
