#include "core/diagnosis/Detector.h"
#include "core/metrics/algebra/ClassRows.h"

namespace latentlens {

Detector errorDetector()
{
    const auto detect = [](const ExaminedSet &set) {
        std::vector rows = firstRows(set.table.size());
        std::erase_if(rows, [&](int row) { return !set.table.isMisclassified(row); });
        return set.byClass(rows, "is misclassified", "are misclassified");
    };
    return {"misclassified", "Misclassified", "The samples that the model gets wrong.", detect,
            [](const ExaminedSet &set) {
                return std::string(set.table.predictions.empty() ? "It has no predictions." : "");
            }};
}

Detector rivalDetector()
{
    const auto detect = [](const ExaminedSet &set) {
        std::vector<int> rows;
        for (const ClassDiagnosis &one : set.diagnosis.perClass)
            rows.append_range(one.rivalRows);
        return set.byClass(rows, "lies far out, towards its rival", "lie far out, towards their rival");
    };
    return {"near-rival", "Near the rival", "Of a class's farthest samples, those that lean to its rival.",
            detect};
}

} // namespace latentlens
