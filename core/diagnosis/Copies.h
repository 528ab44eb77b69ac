#pragma once

#include "core/diagnosis/Evidence.h"

// The ways to find a set's samples in the training set.
namespace latentlens {

struct Copy
{
    int row = 0;
    int trainingRow = 0;
};

/// Also those that were saved again, resized or slightly cropped. It throws if the images cannot be read.
std::vector<Copy> copiesByPixels(Evidence &evidence, int set);

/// For sets without images. False where different samples get equal vectors, which then show no copies.
bool addCopiesByVector(Evidence &evidence, int set, std::vector<Copy> &copies);

} // namespace latentlens
