#pragma once

#include "core/extraction/ImportPlan.h"

// What the trial run says against a plan. A clearly better set-up is a finding, and then an Error with the
// same words and fix, unless the user has stated that setting and forces it.
namespace latentlens {

void checkClassOrder(const ImportRequest &request, const ClassMapRequest &classes, ImportPlan &plan,
                     Progress &progress);

/// The normalisation, the input size, the output and the pooling, under that map.
void checkModelSetup(const ImportRequest &request, const ClassMap &map, ImportPlan &plan, Progress &progress);

/// For a model that will not run until an output is named: refuses it with the best, if the trial can tell.
void recommendOutput(const ImportRequest &request, const std::function<ClassMapRequest(int)> &classesFor,
                     const ImportPlan &plan, Progress &progress);

/// The same Error or warning for a fault that needs no trial.
void stopUnlessForced(const ImportRequest &request, bool isStated, const Finding &finding, ImportPlan &plan);

} // namespace latentlens
