#include "core/release/report/Palette.h"

#include "core/base/Files.h"
#include "core/base/Installation.h"
#include "core/base/Json.h"

namespace latentlens::palette {
namespace {

const Json &listNamed(const char *name)
{
    static const Json lists = Json::parse(readFile(resourceFolder() / "palettes" / "data.json"));
    return lists.at(name);
}

std::string entryOf(const char *name, int index)
{
    const Json &list = listNamed(name);
    return list.at(std::size_t(index) % list.size());
}

} // namespace

std::string ofClass(int index)
{
    return entryOf("classes", index);
}

std::string ofSet(int index)
{
    return entryOf("sets", index);
}

cv::Vec3b heat(double level)
{
    static const std::vector<cv::Vec3d> stops = [] {
        std::vector<cv::Vec3d> all;
        for (const Json &colour : listNamed("heat-light"))
            all.emplace_back(rgbOf(colour));
        return all;
    }();
    const double place = std::clamp(level, 0.0, 1.0) * double(stops.size() - 1);
    const std::size_t below = std::min(std::size_t(place), stops.size() - 2);
    return stops[below] + (place - double(below)) * (stops[below + 1] - stops[below]);
}

cv::Vec3b rgbOf(const std::string &colour)
{
    const unsigned long value = std::stoul(colour.substr(1), nullptr, 16);
    return {uchar(value >> 16), uchar(value >> 8), uchar(value)};
}

} // namespace latentlens::palette
