// The plugin that docs/plugins.md walks through.
#include "core/analyses/Plugins.h"
#include "core/base/Installation.h"
#include "core/data/OpenDataset.h"

#include <fmt/format.h>
#include <opencv2/core.hpp>

using namespace latentlens;

class Brightness : public Analysis
{
public:
    std::string name() const override { return "brightness"; }
    std::string title() const override { return "Brightness"; }
    std::string summary() const override { return "Find the darkest image of a set."; }
    bool keepsResult() const override { return true; }
    Arguments example() const override
    {
        return {{"data", resourceFolder() / "sample/test-images-idx3-ubyte.gz"}};
    }

protected:
    Parameters ownParameters() const override
    {
        return {{.name = "data",
                 .type = Parameter::Type::Path,
                 .label = "Images",
                 .help = "A set of images.",
                 .required = true},
                {.name = "least",
                 .type = Parameter::Type::Number,
                 .label = "Least brightness",
                 .help = "Fails if an image's mean, from 0 to 1, is below this.",
                 .defaultValue = "0",
                 .minimum = 0,
                 .maximum = 1}};
    }

    Result compute(const Arguments &arguments, Context &context) const override
    {
        const std::string path = arguments.text("data");
        const auto images = std::dynamic_pointer_cast<const ImageDataset>(openDataset(path, context));
        if (!images)
            throw Error(Error::Kind::Input, path, "This set holds vectors.", "Give a set of images.");

        Plot::Series means;
        for (std::int64_t sample = 0; sample < images->size(); ++sample) {
            context.step("Measuring", sample, images->size());
            const cv::Mat pixels = images->image(sample).pixels;
            means.x.push_back(double(sample));
            means.y.push_back(cv::mean(pixels.reshape(1))[0] / (pixels.depth() == CV_8U ? 255 : 1));
        }
        const auto darkest = std::ranges::min_element(means.y) - means.y.begin();
        const double lowest = means.y[darkest];
        means.style = Plot::Series::Style::Points;
        return {.scalars = {{"Lowest mean", lowest, ValueFormat::Share}},
                .json = fmt::format(R"({{"lowest": {}}})", lowest),
                .plots = {{.title = "Brightness", .xTitle = "Image", .yTitle = "Mean", .series = {means}}},
                .imageSets = {{"Darkest", {{{images->image(darkest).pixels}, images->key(darkest)}}}},
                .inputHashes = {{"data", images->contentHash(context)}},
                .ruleFailed = lowest < arguments.number("least")};
    }
};

LATENTLENS_PLUGIN(Brightness)
