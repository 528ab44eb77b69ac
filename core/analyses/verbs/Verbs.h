#pragma once

#include "core/analyses/Analysis.h"

namespace latentlens {

std::unique_ptr<Analysis> createAnalyze();
std::unique_ptr<Analysis> createInspect();
std::unique_ptr<Analysis> createExplain();
std::unique_ptr<Analysis> createLayout();
std::unique_ptr<Analysis> createTag();
std::unique_ptr<Analysis> createExport();

} // namespace latentlens
