#include "core/model/PreprocessingPresets.h"

namespace latentlens {

const std::vector<PreprocessingPreset> &preprocessingPresets()
{
    using enum Preprocessing::Interpolation;
    using enum Preprocessing::Colour;
    static const std::vector<PreprocessingPreset> presets = {
        {"none", "Pixels in 0..1", {}},
        {"raw", "Pixels in 0..255", {.scale = 255}},
        {"signed", "Pixels in -1..1", {.mean = {0.5}, .deviation = {0.5}}},
        {"mnist", "MNIST", {.shape = {1, 28, 28}, .mean = {0.1307}, .deviation = {0.3081}}},
        {"fashion-mnist", "Fashion-MNIST", {.shape = {1, 28, 28}, .mean = {0.2860}, .deviation = {0.3530}}},
        {"cifar10",
         "CIFAR-10",
         {.shape = {3, 32, 32}, .mean = {0.4914, 0.4822, 0.4465}, .deviation = {0.2470, 0.2435, 0.2616}}},
        {"gtsrb",
         "GTSRB",
         {.shape = {3, 32, 32}, .mean = {0.3337, 0.3064, 0.3171}, .deviation = {0.2672, 0.2564, 0.2629}}},
        {"imagenet",
         "ImageNet",
         {.shorterSide = 256,
          .shape = {3, 224, 224},
          .mean = {0.485, 0.456, 0.406},
          .deviation = {0.229, 0.224, 0.225}}},
        {"caffe",
         "Caffe (BGR, 0..255 less the mean)",
         {.shape = {3, 0, 0}, .colour = Bgr, .scale = 255, .mean = {103.939, 116.779, 123.68}}},
        {"clip",
         "CLIP",
         {.shorterSide = 224,
          .interpolation = Bicubic,
          .shape = {3, 224, 224},
          .mean = {0.48145466, 0.4578275, 0.40821073},
          .deviation = {0.26862954, 0.26130258, 0.27577711}}},
    };
    return presets;
}

} // namespace latentlens
