#pragma once

#include <span>
#include <string>
#include <vector>

namespace latentlens::stability {

struct Interval
{
    double low = 0;
    double high = 0;

    double width() const { return high - low; }
    double middle() const { return at(1, 3); }
    /// One of `count` evenly spaced values, which include the ends.
    double at(int index, int count) const;
    bool holds(double value) const { return low <= value && value <= high; }
};

enum class Change { Lighting, Rotation, Scaling, Translation, Epsilon };

/// One real transformation.
struct Pose
{
    double amount = 0; ///< Degrees clockwise, percent larger, or pixels to the right.
    double down = 0;   ///< Pixels, in a translation.
    double light = 0;  ///< Grey levels out of 255.
};

/// All that may happen to a sample.
struct Perturbation
{
    Change change = Change::Lighting;
    Interval amount; ///< As in a pose, or from -epsilon to epsilon.
    Interval down;
    Interval light;
    int steps = 1001;
    bool isSampled = false;

    /// The part of the range that is so much nearer to no change. Lighting shrinks only where it is alone.
    Perturbation shrunk(double factor) const;
    /// How far the range reaches, in unit().
    double extent() const;
    std::string unit() const;
    /// "rotation 0 to 10°, light -2 to 3"
    std::string description() const;
    /// "7.5°, light +3"
    std::string description(const Pose &pose) const;
};

/// How a model's features make an image. Tabular features make none.
struct Canvas
{
    int width = 0;
    int height = 0;
    int channels = 1;
    bool channelsFirst = false;
    double white = 255;

    struct Place
    {
        int x = 0;
        int y = 0;
        int channel = 0;
    };

    bool isImage() const { return width > 0; }
    int size() const { return width * height * channels; }
    int featureAt(int x, int y, int channel) const
    {
        return channelsFirst ? (channel * height + y) * width + x : (y * width + x) * channels + channel;
    }
    Place placeOf(int feature) const
    {
        const int pixel = channelsFirst ? feature % (width * height) : feature / channels;
        return {pixel % width, pixel / width,
                channelsFirst ? feature / (width * height) : feature % channels};
    }
    /// Grey levels in one unit of the model's.
    double levels() const { return 255 / white; }
};

} // namespace latentlens::stability
