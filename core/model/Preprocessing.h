#pragma once

#include <vector>

namespace latentlens {

/// A side of 0 is not known, or is left open by the model.
struct ImageShape
{
    int channels = 0;
    int height = 0;
    int width = 0;

    long values() const { return long(channels) * height * width; }
    bool operator==(const ImageShape &) const = default;
};

/// From a decoded image to the model's input, in the order of the fields.
struct Preprocessing
{
    enum class Interpolation { Nearest, Bilinear, Bicubic, Lanczos, Box };
    enum class Colour { Rgb, Bgr, Yuv };

    /// Pixels cut from each edge.
    struct Margins
    {
        int left = 0;
        int top = 0;
        int right = 0;
        int bottom = 0;

        bool operator==(const Margins &) const = default;
    };

    bool applyExif = false;
    Margins crop;
    /// Above 0: scale the shorter side to this, then cut the shape from the centre, as torchvision's Resize
    /// and CenterCrop do. 0: stretch the image to the shape.
    int shorterSide = 0;
    Interpolation interpolation = Interpolation::Bilinear;
    ImageShape shape; ///< 1 or 3 channels.
    Colour colour = Colour::Rgb;
    /// input = (pixel in 0..1 * scale - mean) / deviation. Each list is empty, or has one value, or one for
    /// each of the model's channels.
    double scale = 1;
    std::vector<double> mean;
    std::vector<double> deviation;

    bool operator==(const Preprocessing &) const = default;
};

} // namespace latentlens
