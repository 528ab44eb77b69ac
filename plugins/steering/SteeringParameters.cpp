#include "plugins/steering/SteeringParameters.h"

#include "core/analyses/InputArguments.h"
#include "core/base/Text.h"
#include "plugins/steering/Angles.h"
#include "plugins/steering/Changes.h"

namespace latentlens::steering {
namespace {

using Type = Parameter::Type;

Parameters sourceParameters()
{
    return {
        {.name = "model",
         .type = Type::Path,
         .label = "Model",
         .help = "A steering model: a TorchScript, ONNX or weights file.",
         .required = true},
        {.name = "data",
         .type = Type::Path,
         .label = "Driving log",
         .help =
             "A simulator log, a challenge table, a list of names and angles, or the folder that holds it.",
         .required = true},
        {.name = "stride",
         .type = Type::Integer,
         .label = "Stride",
         .help = "Takes every Nth frame. 0 chooses a stride that leaves at most 100.",
         .defaultValue = "0",
         .minimum = 0,
         .maximum = 1e8},
        {.name = "threshold",
         .label = "Threshold",
         .help = "A neuron is active above this, from 0 to 1. auto takes the one that the sweep suggests.",
         .defaultValue = "0.2",
         .placeholder = "X|auto"},
        {.name = "neurons",
         .type = Type::Choice,
         .label = "Neurons",
         .help = "Whether a convolution has a neuron for each channel, or for each position of each.",
         .defaultValue = "channels",
         .choices = {"channels", "positions"}}};
}

Parameters changeParameters()
{
    return {{.name = "transformations",
             .type = Type::Choices,
             .label = "Transformations",
             .help = "The changes to combine. They are always applied in this order.",
             .defaultValue = join(kindNames(), ","),
             .choices = kindNames()},
            {.name = "sizes",
             .type = Type::Choices,
             .label = "Group sizes",
             .help = "How many changes to combine. All sizes give 127 groups.",
             .defaultValue = "1,2,3,4,5,6,7",
             .choices = {"1", "2", "3", "4", "5", "6", "7"}},
            {.name = "draws",
             .type = Type::Integer,
             .label = "Draws",
             .help = "How often each group's parameters are drawn for each frame.",
             .defaultValue = "1",
             .minimum = 1,
             .maximum = 10'000},
            {.name = "seed",
             .type = Type::Integer,
             .label = "Seed",
             .help = "Decides the draws and the bootstrap.",
             .defaultValue = "0",
             .minimum = 0},
            {"proportional-shifts", Type::Flag, "Proportional shifts",
             "Scales the shifts of up to 50 pixels from frames of 640 x 480 to the frames' size."},
            {"resize-canvas", Type::Flag, "Scale resizes the canvas",
             "Resizes the whole frame as DeepTest does, instead of zooming about its centre."}};
}

Parameters angleParameters()
{
    return {
        {.name = "unit",
         .type = Type::Choice,
         .label = "Unit of the log",
         .help = "The unit of the log's angles, and of all results. Without it, the log's format decides.",
         .choices = unitNames()},
        {.name = "positive",
         .type = Type::Choice,
         .label = "Positive in the log",
         .help = "Where a positive angle steers. Without it: left in a challenge table, and otherwise right.",
         .choices = {"right", "left"}},
        {.name = "model-unit",
         .type = Type::Choice,
         .label = "Unit of the model",
         .help = "The unit of the model's output. Without it, the one that train stored, or else the log's.",
         .choices = unitNames()},
        {.name = "model-positive",
         .type = Type::Choice,
         .label = "Positive in the model",
         .help = "Where a positive output steers, if not as in the log.",
         .choices = {"right", "left"}},
        {.name = "full-lock",
         .type = Type::Number,
         .label = "Full lock",
         .help = "The degrees that a normalised angle of 1 stands for.",
         .defaultValue = "25",
         .minimum = 0.01,
         .maximum = 3600},
        {.name = "output",
         .label = "Output",
         .help = "Which of several outputs holds the angle.",
         .placeholder = "NAME"},
        {.name = "output-index",
         .type = Type::Integer,
         .label = "Value of the output",
         .help = "Which value is the angle, from 0, if the output also holds others such as the throttle.",
         .minimum = 0,
         .maximum = 1e6}};
}

Parameters resultParameters()
{
    return {
        {.name = "alpha",
         .type = Type::Number,
         .label = "Alpha",
         .help = "The level of Tukey's test.",
         .defaultValue = "0.05",
         .minimum = 0.0001,
         .maximum = 0.5},
        {.name = "resamples",
         .type = Type::Integer,
         .label = "Resamples",
         .help = "Of the bootstrap over frames, which gives the intervals. 0 leaves them out.",
         .defaultValue = "1000",
         .minimum = 0,
         .maximum = 100'000},
        {.name = "limit",
         .type = Type::Number,
         .label = "Failure limit",
         .help = "A changed frame with a larger deviation is a failure, and the exit status is then 1.",
         .minimum = 0},
        {"force", Type::Flag, "Go on despite the evidence",
         "Keeps a stated unit or normalisation with which the model steers far worse, and lets --limit judge "
         "a log that has unusable frames."},
        outputFile(
            "rows", "File for the rows",
            "Writes a row for each changed frame: as JSON if the name ends in .json, and otherwise as CSV.")};
}

} // namespace

Parameters steeringParameters()
{
    Parameters preprocessing = preprocessingParameters();
    preprocessing.push_back(
        {"swap-red-blue", Type::Flag, "Swap red and blue",
         "Does so before all other steps, for a model trained on OpenCV's BGR taken for RGB."});
    Parameters all;
    for (auto [group, parameters] : {std::pair("Model and data", sourceParameters()),
                                     {"Changes", changeParameters()},
                                     {"Angles", angleParameters()},
                                     {"Results", resultParameters()},
                                     {"Preprocessing", preprocessing}}) {
        for (Parameter &parameter : parameters)
            parameter.group = group;
        all.append_range(parameters);
    }
    return all;
}

} // namespace latentlens::steering
