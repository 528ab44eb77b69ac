#include "core/model/PreprocessingJson.h"

#include "core/base/Error.h"
#include "core/base/Limits.h"
#include "core/model/JsonFields.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace latentlens {
namespace {

// In the order of the enumerations.
constexpr std::array<std::string_view, 5> interpolationNames = {"nearest", "bilinear", "bicubic", "lanczos",
                                                                "box"};
constexpr std::array<std::string_view, 3> colourNames = {"rgb", "bgr", "yuv"};

template <typename Enum>
std::optional<Enum> named(std::span<const std::string_view> names, std::string_view name)
{
    const auto found = std::ranges::find(names, name);
    return found == names.end() ? std::nullopt : std::optional(Enum(found - names.begin()));
}

template <typename Enum>
Enum choice(const JsonFields &fields, const char *key, std::span<const std::string_view> names, Enum fallback)
{
    const auto name = fields.text(key);
    if (!name)
        return fallback;
    if (const auto value = named<Enum>(names, *name))
        return *value;
    throw BadSetting(fmt::format(R"("{}" is "{}", which LatentLens does not know)", key, *name));
}

Json toJson(const Preprocessing &preprocessing)
{
    const auto &[left, top, right, bottom] = preprocessing.crop;
    return {{"exif", preprocessing.applyExif},
            {"crop", {left, top, right, bottom}},
            {"shorter_side", preprocessing.shorterSide},
            {"interpolation", nameOf(preprocessing.interpolation)},
            {"channels", preprocessing.shape.channels},
            {"height", preprocessing.shape.height},
            {"width", preprocessing.shape.width},
            {"colour", nameOf(preprocessing.colour)},
            {"scale", preprocessing.scale},
            {"mean", preprocessing.mean},
            {"std", preprocessing.deviation}};
}

} // namespace

void checkSettings(const Preprocessing &preprocessing)
{
    const auto &[channels, height, width] = preprocessing.shape;
    if (channels != 0 && channels != 1 && channels != 3)
        throw BadSetting(fmt::format("it asks for {} channels, and images have 1 or 3", channels));
    for (const int side : {height, width, preprocessing.shorterSide}) {
        if (side < 0 || side > limits::modelInputSide)
            throw BadSetting(fmt::format("it asks for a side of {} pixels, and the limit is {}", side,
                                         limits::modelInputSide));
    }
    const auto &[left, top, right, bottom] = preprocessing.crop;
    if (std::min({left, top, right, bottom}) < 0)
        throw BadSetting("a margin to crop is negative");
    for (const std::size_t count : {preprocessing.mean.size(), preprocessing.deviation.size()}) {
        if (count > 1 && count != std::size_t(channels ? channels : 3))
            throw BadSetting(
                fmt::format("it has {} means or deviations, which is not one for each channel", count));
    }
    if (std::ranges::contains(preprocessing.deviation, 0.0) || preprocessing.scale == 0)
        throw BadSetting("a deviation or the scale is zero");
}

Preprocessing readPreprocessing(const JsonFields &fields)
{
    Preprocessing result;
    const Json known = toJson(result);
    for (const auto &item : fields.json().items()) {
        if (!known.contains(item.key()))
            throw BadSetting(fmt::format("LatentLens does not know the setting \"{}\"", item.key()));
    }
    result.applyExif = fields.flag("exif").value_or(false);
    if (const std::vector<int> crop = fields.integers("crop", 4); !crop.empty())
        result.crop = {crop[0], crop[1], crop[2], crop[3]};
    result.shorterSide = fields.integer("shorter_side").value_or(0);
    result.interpolation = choice(fields, "interpolation", interpolationNames, result.interpolation);
    result.shape = {fields.integer("channels").value_or(0), fields.integer("height").value_or(0),
                    fields.integer("width").value_or(0)};
    result.colour = choice(fields, "colour", colourNames, result.colour);
    result.scale = fields.number("scale").value_or(1);
    result.mean = fields.numbers("mean");
    result.deviation = fields.numbers("std");
    checkSettings(result);
    return result;
}

std::string preprocessingToJson(const Preprocessing &preprocessing)
{
    return toJson(preprocessing).dump();
}

Preprocessing preprocessingFromJson(std::string_view text)
{
    try {
        const Json parsed = parseJsonObject(text);
        return readPreprocessing(JsonFields(parsed));
    } catch (const BadSetting &fault) {
        throw Error(Error::Kind::Input, {},
                    fmt::format("The stored preprocessing cannot be used: {}.", fault.what()),
                    "Set the preprocessing again.");
    }
}

std::string_view nameOf(Preprocessing::Interpolation interpolation)
{
    return interpolationNames.at(std::size_t(interpolation));
}

std::string_view nameOf(Preprocessing::Colour colour)
{
    return colourNames.at(std::size_t(colour));
}

std::optional<Preprocessing::Interpolation> interpolationNamed(std::string_view name)
{
    return named<Preprocessing::Interpolation>(interpolationNames, name);
}

std::optional<Preprocessing::Colour> colourNamed(std::string_view name)
{
    return named<Preprocessing::Colour>(colourNames, name);
}

} // namespace latentlens
