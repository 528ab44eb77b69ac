#include "core/study/scores/SampleScore.h"

namespace latentlens {

SampleScore giniScore()
{
    return {.name = "gini",
            .title = "DeepGini",
            .meaning = "How unsure the softmax is.",
            .compute = [](const ScoreInputs &inputs) { return deepGini(inputs.table().logits); },
            .needsLogits = true};
}

SampleScore marginScore()
{
    return {.name = "margin",
            .title = "Margin",
            .meaning = "The best logit minus the second best. Near 0 is a close call.",
            .compute = [](const ScoreInputs &inputs) { return predictionLeads(inputs.table().logits); },
            .first = TestFirst::Lowest,
            .needsLogits = true};
}

} // namespace latentlens
