#pragma once

#include "core/diagnosis/Diagnosis.h"
#include "tests/core/metrics/Samples.h"

namespace latentlens::test {

/// A network's logits for some images, as make_logits.py wrote them.
Samples readLogits(const std::filesystem::path &stem);

/// The whole chain from centroids on. The classes are named "c0", "c1" and so on.
Diagnosis diagnosisOf(const Samples &set, const Samples &training, int classCount,
                      bool vectorsAreLogits = false);

/// Such as "1:leaks 4:dispersed,shifted", or nothing if all classes are healthy.
std::string symptomsOf(const Diagnosis &diagnosis);

/// Plants four faults in the test set of a folder that make_logits.py filled, and checks that each is named
/// and that the other classes stay quiet.
void checkPlantedFaults(const std::filesystem::path &folder, bool withHashesAndLeads);

} // namespace latentlens::test
