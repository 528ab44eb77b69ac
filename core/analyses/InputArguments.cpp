#include "core/analyses/InputArguments.h"

#include "core/analyses/InputFlags.h"
#include "core/base/Error.h"
#include "core/base/Limits.h"
#include "core/model/PreprocessingJson.h"
#include "core/model/PreprocessingPresets.h"

#include <algorithm>

namespace latentlens {
namespace {

Preprocessing::Margins cropMargins(const std::vector<double> &values)
{
    if (values.size() != 4 || std::ranges::any_of(values, [](double value) { return value != int(value); }))
        throw Error(Error::Kind::Usage, {}, "--crop takes four whole numbers.",
                    "Give the pixels to cut from the left, top, right and bottom, such as 0,60,0,25.");
    return {int(values[0]), int(values[1]), int(values[2]), int(values[3])};
}

} // namespace

WeightsOptions weightsOptions(const Arguments &arguments)
{
    return {arguments[flags::input::pooling], arguments[flags::input::alignCorners]};
}

Parameters preprocessingParameters()
{
    return inGroup("Preprocessing",
                   {flags::input::preset, flags::input::mean, flags::input::deviation, flags::input::scale,
                    flags::input::size, flags::input::resize, flags::input::interpolation, flags::input::crop,
                    flags::input::channels, flags::input::colour, flags::input::exif});
}

InputSettings inputSettings(const Arguments &arguments)
{
    InputSettings settings{.interpolation =
                               arguments.chosen<Preprocessing::Interpolation>(flags::input::interpolation),
                           .colour = arguments.chosen<Preprocessing::Colour>(flags::input::colour),
                           .applyExif = arguments[flags::input::exif]};
    if (arguments.has(flags::input::preset))
        settings.preset = std::ranges::find(preprocessingPresets(), arguments[flags::input::preset],
                                            &PreprocessingPreset::name)
                              ->preprocessing;
    if (const std::vector sides = arguments[flags::input::size]; !sides.empty())
        settings.size = ImageShape{0, int(sides.back()), int(sides.front())};
    if (arguments.has(flags::input::channels))
        settings.channels = int(arguments.integer(flags::input::channels.name));
    if (arguments.has(flags::input::resize))
        settings.shorterSide = arguments[flags::input::resize];
    if (arguments.has(flags::input::crop))
        settings.crop = cropMargins(arguments[flags::input::crop]);
    if (arguments.has(flags::input::scale))
        settings.scale = arguments[flags::input::scale];
    if (arguments.has(flags::input::mean))
        settings.mean = arguments[flags::input::mean];
    if (arguments.has(flags::input::deviation))
        settings.deviation = arguments[flags::input::deviation];
    return settings;
}

} // namespace latentlens
