#pragma once

#include "core/analyses/Analysis.h"

namespace latentlens {

std::unique_ptr<Analysis> createAnalyze();
std::unique_ptr<Analysis> createInspect();
std::unique_ptr<Analysis> createExplain();
std::unique_ptr<Analysis> createLayout();
std::unique_ptr<Analysis> createTag();
std::unique_ptr<Analysis> createExport();
std::unique_ptr<Analysis> createFuzz();
std::unique_ptr<Analysis> createValidate();
std::unique_ptr<Analysis> createReplay();
std::unique_ptr<Analysis> createShrink();
std::unique_ptr<Analysis> createReview();
std::unique_ptr<Analysis> createTrain();
std::unique_ptr<Analysis> createRetrain();
std::unique_ptr<Analysis> createMutate();
std::unique_ptr<Analysis> createCorrelate();
std::unique_ptr<Analysis> createCompare();
std::unique_ptr<Analysis> createCheck();
std::unique_ptr<Analysis> createReport();

} // namespace latentlens
