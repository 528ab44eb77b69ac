#pragma once

#include "core/analyses/Parameter.h"
#include "core/model/Recipe.h"

namespace latentlens::flags::recipe {

inline const Option<int> batchSize{{.name = "batch-size",
                                    .label = "Batch size",
                                    .help = "How many images make one step.",
                                    .defaultValue = "128",
                                    .minimum = 1,
                                    .maximum = 1'000'000}};
inline const Option<std::string> optimiser{
    {.name = "optimiser",
     .type = Parameter::Type::Choice,
     .label = "Optimiser",
     .help = "As PyTorch's, with its defaults. SGD has a momentum of 0.9.",
     .defaultValue = "adam",
     .choices = optimiserNames(),
     .choiceTitles = {"Adam", "AdamW", "Adagrad", "SGD"}}};
inline const Option<double> learningRate{{.name = "learning-rate",
                                          .label = "Learning rate",
                                          .help = "The rate at the start.",
                                          .defaultValue = "0.001",
                                          .minimum = 0}};
inline const Option<double> weightDecay{{.name = "weight-decay",
                                         .label = "Weight decay",
                                         .help = "The optimiser's pull towards zero.",
                                         .defaultValue = "0",
                                         .minimum = 0}};
inline const Option<std::string> scheduler{
    {.name = "scheduler",
     .type = Parameter::Type::Choice,
     .label = "Scheduler",
     .help = "cosine lowers the rate to 0 over all steps. plateau halves it after two epochs without a "
             "lower validation loss.",
     .defaultValue = "cosine",
     .choices = schedulerNames(),
     .choiceTitles = {"Constant rate", "Halve on a plateau", "Cosine"}}};
inline const Option<std::int64_t> seed{
    {.name = "seed",
     .label = "Seed",
     .help = "Decides the first weights, the images that are held out, their order and the dropout.",
     .defaultValue = "0",
     .minimum = 0}};
inline const Option<std::string> activation{
    {.name = "activation",
     .type = Parameter::Type::Choice,
     .label = "Activation",
     .help = "Takes the place of every activation of a built-in network.",
     .defaultValue = "own",
     .choices = activationNames(),
     .choiceTitles = {"The network's own", "Tanh", "Sigmoid", "LogSigmoid"}}};
inline const Option<std::vector<std::string>> width{
    {.name = "width",
     .label = "Layer widths",
     .help = "A layer's channels or units, such as conv1=40. May be given several times.",
     .placeholder = "LAYER=N"}};
inline const Option<std::vector<std::string>> noBias{
    {.name = "no-bias",
     .label = "Layers without bias",
     .help = "Removes a layer's bias. May be given several times.",
     .placeholder = "LAYER"}};
inline const Option<double> dropout{
    {.name = "dropout",
     .label = "Dropout",
     .help = "The rate of every dropout. A network that has none gains one after each hidden dense layer.",
     .minimum = 0,
     .maximum = 0.99}};
inline const Option<bool> noZeroGrad{Parameter{"no-zero-grad", Parameter::Type::Flag,
                                               "Never clear the gradients",
                                               "Lets the gradients of all steps add up."}};
inline const Option<bool> noStep{Parameter{"no-step", Parameter::Type::Flag, "Never step the optimiser",
                                           "Leaves the weights as they started."}};

} // namespace latentlens::flags::recipe
