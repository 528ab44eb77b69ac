#pragma once

#include "core/analyses/Parameter.h"
#include "core/fuzzing/engine/Prober.h"
#include "core/metrics/Dispersion.h"
#include "core/model/Backend.h"
#include "core/store/LoadedStudy.h"

// From a study to what the fuzzer needs. Each refuses what would make a campaign pointless.
namespace latentlens {

/// The correctly classified samples that --set, --class, --selection and --problem name.
std::vector<SampleRef> chooseSeeds(const Arguments &arguments, const LoadedStudy &study, Project &project,
                                   DeviceChoice device, Progress &progress);

/// The study must outlive them.
Seeds openSeeds(std::vector<SampleRef> samples, const LoadedStudy &study, const FuzzSettings &settings,
                Progress &progress);

FuzzTarget openTarget(const LoadedStudy &study, Project &project, const FuzzSettings &settings,
                      CentroidRule centroids, DeviceChoice device, Progress &progress);

} // namespace latentlens
