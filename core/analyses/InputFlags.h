#pragma once

#include "core/analyses/Parameter.h"
#include "core/base/Limits.h"
#include "core/model/PreprocessingJson.h"
#include "core/model/PreprocessingPresets.h"

namespace latentlens::flags::input {

inline const Option<std::string> pooling{
    {.name = "pooling",
     .type = Parameter::Type::Choice,
     .label = "Pooling",
     .help = "For weights alone, which do not say: the pooling that the network was trained with.",
     .choices = {"average", "max"}}};
inline const Option<std::string> alignCorners{
    {.name = "align-corners",
     .type = Parameter::Type::Choice,
     .label = "Align corners",
     .help = "For a spatial transformer's weights: how it samples. Without this, true for ten classes.",
     .choices = {"true", "false"}}};
inline const Option<std::string> preset{
    {.name = "preset",
     .type = Parameter::Type::Choice,
     .label = "Preset",
     .help = "Replaces the model's own preprocessing. The other settings change single steps.",
     .choices = namesOf(preprocessingPresets(), &PreprocessingPreset::name)}};
inline const Option<std::vector<double>> mean{
    {.name = "mean",
     .label = "Mean",
     .help = "Subtracted from pixels in 0..1: one value, or one for each channel.",
     .placeholder = "A,B,C"}};
inline const Option<std::vector<double>> deviation{
    {.name = "std",
     .label = "Deviation",
     .help = "Divides the pixels after that: one value, or one for each channel.",
     .placeholder = "A,B,C"}};
inline const Option<double> scale{
    {.name = "scale",
     .label = "Scale",
     .help = "Multiplies the pixels before the mean is subtracted, such as 255.",
     .minimum = 0.001,
     .maximum = 65535}};
inline const Option<std::vector<double>> size{{.name = "size",
                                               .type = Parameter::Type::Size,
                                               .label = "Size",
                                               .help = "The model's input size.",
                                               .minimum = 1,
                                               .maximum = limits::modelInputSide}};
inline const Option<int> resize{
    {.name = "resize",
     .label = "Shorter side",
     .help = "Scales the shorter side to this and cuts the size from the centre. 0 stretches the image.",
     .minimum = 0,
     .maximum = limits::modelInputSide}};
inline const Option<std::string> interpolation{
    {.name = "interpolation",
     .type = Parameter::Type::Choice,
     .label = "Filter",
     .help = "The resizing filter, as in Pillow.",
     .choices = namesUpTo(Preprocessing::Interpolation::Box, nameOf)}};
inline const Option<std::vector<double>> crop{{.name = "crop",
                                               .label = "Margins",
                                               .help = "Pixels to cut from the edges before resizing.",
                                               .placeholder = "LEFT,TOP,RIGHT,BOTTOM",
                                               .minimum = 0,
                                               .maximum = 1e6}};
inline const Option<std::string> channels{{.name = "channels",
                                           .type = Parameter::Type::Choice,
                                           .label = "Channels",
                                           .help = "Whether the model takes grey or colour images.",
                                           .choices = {"1", "3"}}};
inline const Option<std::string> colour{{.name = "colour",
                                         .type = Parameter::Type::Choice,
                                         .label = "Colour",
                                         .help = "The channel order or colour space.",
                                         .choices = namesUpTo(Preprocessing::Colour::Yuv, nameOf)}};
inline const Option<bool> exif{Parameter{"exif", Parameter::Type::Flag, "Apply EXIF rotation",
                                         "Turns photographs as their EXIF data says. torchvision does not."}};

} // namespace latentlens::flags::input
