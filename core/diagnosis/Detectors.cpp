#include "core/base/Registry.h"
#include "core/base/Text.h"
#include "core/diagnosis/Detector.h"

#include <fmt/format.h>

#include <map>

namespace latentlens {

std::span<const Detector> detectors()
{
    // clang-format off
    static const std::vector all{
        LATENTLENS_ENTRY(Detector, errorDetector),
        LATENTLENS_ENTRY(Detector, rivalDetector),
        LATENTLENS_ENTRY(Detector, labelErrorDetector),
        LATENTLENS_ENTRY(Detector, leakDetector),
    };
    // clang-format on
    return all;
}

std::vector<Detection> detectProblems(const ExaminedSet &set)
{
    std::vector<Detection> detections;
    for (const Detector &detector : detectors()) {
        Detection &detection = detections.emplace_back(detector.code);
        detection.obstacle = detector.obstacle ? detector.obstacle(set) : "";
        if (detection.obstacle.empty())
            detection.problems = detector.detect(set);
    }
    return detections;
}

std::vector<Problem> ExaminedSet::byClass(std::span<const int> rows, std::string_view one,
                                          std::string_view several) const
{
    std::map<int, std::vector<int>> rowsOfClass;
    for (const int row : rows)
        rowsOfClass[table.labels[row]].push_back(row);
    std::vector<Problem> problems;
    problems.reserve(rowsOfClass.size());
    for (const auto &[label, own] : rowsOfClass)
        problems.push_back(
            {label, own,
             fmt::format("{} {} {}.", counted(std::ssize(own), "sample"),
                         label == noClass ? "without a label" : fmt::format("of \"{}\"", classNames[label]),
                         own.size() == 1 ? one : several)});
    return problems;
}

std::vector<int> Detection::rows(int classIndex, std::span<const int> labels) const
{
    std::vector<int> found;
    for (const Problem &problem : problems)
        std::ranges::copy_if(problem.rows, std::back_inserter(found),
                             [&](int row) { return classIndex == noClass || labels[row] == classIndex; });
    return found;
}

} // namespace latentlens
