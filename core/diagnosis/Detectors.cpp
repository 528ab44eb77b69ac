#include "core/base/Registry.h"
#include "core/diagnosis/Detector.h"

#include <algorithm>

namespace latentlens {

std::span<const Detector> detectors()
{
    // Of problems that explain equally many errors, the earlier kind ranks first.
    // clang-format off
    static const std::vector all{
        LATENTLENS_ENTRY(Detector, weakClassDetector),
        LATENTLENS_ENTRY(Detector, sliceDetector),
        LATENTLENS_ENTRY(Detector, labelErrorDetector),
        LATENTLENS_ENTRY(Detector, nearDuplicateDetector),
        LATENTLENS_ENTRY(Detector, driftDetector),
        LATENTLENS_ENTRY(Detector, fragilityDetector),
        LATENTLENS_ENTRY(Detector, underTestedDetector),
        LATENTLENS_ENTRY(Detector, dispersedDetector),
    };
    // clang-format on
    return all;
}

const Detector &detectorOf(std::string_view code)
{
    return *std::ranges::find(detectors(), code, &Detector::code);
}

} // namespace latentlens
