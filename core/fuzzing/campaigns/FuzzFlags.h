#pragma once

#include "core/analyses/Parameter.h"
#include "core/data/transforms/Scenes.h"

namespace latentlens::flags::fuzz {

inline const Option<std::string> name{
    {.name = "name",
     .label = "Name",
     .help = "Names the campaign and its data set. By default fuzz-1, fuzz-2 and so on.",
     .placeholder = "NAME"}};
inline const Option<bool> resume{
    Parameter{"resume", Parameter::Type::Flag, "Resume",
              "Goes on with the named campaign, or else the last unfinished one, under its own settings."}};
inline const Option<bool> more{
    Parameter{"more", Parameter::Type::Flag, "More",
              "Lengthens the named campaign, or else the newest, by two minutes or 15,000 iterations."}};
inline const Option<bool> dryRun{Parameter{"dry-run", Parameter::Type::Flag, "Dry run",
                                           "Times the model, and says how long the campaign would take."}};
inline const Option<std::string> criterion{
    {.name = "criterion",
     .type = Parameter::Type::Choice,
     .label = "Criterion",
     .help = "What decides which candidates are fuzzed further.",
     .defaultValue = "lscd",
     .choices = {"nc", "kmnc", "nbc", "snac", "tknc", "lscd", "random", "margin"},
     .choiceTitles = {"Neuron coverage (NC)", "Sections of the neurons' ranges (KMNC)",
                      "Neuron boundaries (NBC)", "Strong activations (SNAC)", "Top neurons (TKNC)",
                      "Dispersion (LSCD)", "Random baseline", "Lowest margin first"}}};
inline const Option<std::int64_t> seed{{.name = "seed",
                                        .label = "Random seed",
                                        .help = "The same seed gives the same cases.",
                                        .defaultValue = "0",
                                        .minimum = 0}};
inline const Option<std::string> set{
    {.name = "set",
     .label = "Set",
     .help = "Its correctly classified images are the seeds. By default the test set.",
     .placeholder = "NAME"}};
inline const Option<std::vector<std::string>> className{
    {.name = "class",
     .label = "Classes",
     .help = "Takes seeds of this class alone. May be given several times.",
     .placeholder = "NAME"}};
inline const Option<std::string> selection{
    {.name = "selection",
     .label = "Selection",
     .help = "Takes the seeds from this saved selection or tag, in whichever sets it lies.",
     .placeholder = "NAME"}};
inline const Option<std::string> problem{
    {.name = "problem",
     .label = "Problem",
     .help =
         "Takes the seeds from this problem of diagnose, or from its class if its samples are all errors.",
     .placeholder = "ID"}};
inline const Option<std::string> scene{
    {.name = "scene",
     .type = Parameter::Type::Choice,
     .label = "Scene",
     .help =
         "Gives the transformations and the bound. By default camera, or tiny for images under 64 pixels.",
     .choices = sceneNames,
     .choiceTitles = {"Camera", "Outdoor: camera and weather", "Tiny images", "The paper's, with no bound"}}};
inline const Option<double> minFidelity{{.name = "min-fidelity",
                                         .label = "Least fidelity",
                                         .help = "The model sees no candidate with a lower VIF. By default "
                                                 "0.5, and 0 under paper.",
                                         .minimum = 0,
                                         .maximum = 1}};
inline const Option<std::vector<std::string>> transformations{
    {.name = "transformations",
     .type = Parameter::Type::Choices,
     .label = "Transformations",
     .help =
         "The changes to try, in place of the scene's. Mirror and turn can change an image's true class."}};
inline const Option<int> maxSeverity{{.name = "max-severity",
                                      .label = "Highest severity",
                                      .help = "Each step's severity is drawn from 1 to this.",
                                      .defaultValue = std::to_string(highestSeverity),
                                      .minimum = 1,
                                      .maximum = highestSeverity}};
inline const Option<double> minSsim{
    {.name = "min-ssim",
     .label = "Least similarity",
     .help = "Drops the candidates whose SSIM to their original is lower. 0 keeps all.",
     .defaultValue = "0",
     .minimum = 0,
     .maximum = 1}};

} // namespace latentlens::flags::fuzz
