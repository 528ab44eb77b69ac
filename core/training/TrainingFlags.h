#pragma once

#include "core/analyses/Parameter.h"

namespace latentlens::flags::training {

inline const Option<std::string> train{
    {.name = "train",
     .type = Parameter::Type::Path,
     .label = "Training set",
     .help = "The labelled images, or a folder that holds train, val and test. For pilotnet, a driving log.",
     .required = true}};
inline const Option<std::string> out{
    outputFile("out", "Model to write", "The TorchScript file to write.", true)};
inline const Option<std::string> test{
    Parameter{"test", Parameter::Type::Path, "Test set", "A set on which to judge the finished model."}};
inline const Option<std::string> validation{Parameter{"validation", Parameter::Type::Path, "Validation set",
                                                      "The set that is scored after each epoch."}};
inline const Option<double> validationShare{
    {.name = "validation-share",
     .label = "Share held out",
     .help = "Without a validation set: the share of each class that becomes one.",
     .defaultValue = "0.2",
     .minimum = 0,
     .maximum = 0.9}};
inline const Option<std::string> classes{
    Parameter{"classes", Parameter::Type::Path, "Class names",
              "A file with the class names, in the order that the outputs are to have."}};
inline const Option<std::string> model{
    Parameter{"model", Parameter::Type::Path, "Own model",
              "Trains this TorchScript or weights file's network again, in place of a built-in one."}};
inline const Option<bool> keepWeights{
    Parameter{"keep-weights", Parameter::Type::Flag, "Start from its weights",
              "Fine-tunes --model, which otherwise starts from random weights."}};

} // namespace latentlens::flags::training
