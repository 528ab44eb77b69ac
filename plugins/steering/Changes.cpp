#include "plugins/steering/Changes.h"

#include "core/base/Text.h"
#include "core/data/transforms/Adjustments.h"

#include <fmt/format.h>
#include <opencv2/imgproc.hpp>

#include <bit>
#include <cmath>

namespace latentlens::steering {
namespace {

using Names = std::array<const char *, kindCount>;

/// No blur reads further from a pixel.
constexpr int blurReach = 4;

std::string joined(Group group, const Names &names, std::string_view separator)
{
    std::vector<std::string> parts;
    for (int kind = 0; kind < kindCount; ++kind) {
        if (group.has(Kind(kind)))
            parts.emplace_back(names[kind]);
    }
    return join(parts, separator);
}

cv::Mat blurred(const cv::Mat &image, int setting)
{
    constexpr std::array sides{0, 3, 4, 5, 3, 5, 7, 3, 5, 6, 9};
    constexpr int border = cv::BORDER_DEFAULT | cv::BORDER_ISOLATED;
    const int side = sides.at(setting);
    // Intel's bilateral filter is slower than OpenCV's own. The switch holds for this thread alone.
    cv::ipp::setUseIPP(false);
    cv::Mat result;
    if (setting <= 3 || setting == 9)
        cv::blur(image, result, {side, side}, {-1, -1}, border);
    else if (setting <= 6)
        cv::GaussianBlur(image, result, {side, side}, 0, 0, border);
    else if (setting <= 8)
        cv::medianBlur(image, result, side);
    else
        cv::bilateralFilter(image, result, side, 75, 75, border);
    return result;
}

/// That part of zoomed(), without the work for the rows above and below it.
cv::Mat zoomedPart(const cv::Mat &image, double factor, const cv::Rect &part)
{
    const double step = 1 / factor;
    const cv::Matx23d toSource(step, 0, (image.cols - 1) / 2.0 * (1 - step), 0, step,
                               (image.rows - 1) / 2.0 * (1 - step) + part.y * step);
    cv::Mat rows;
    cv::warpAffine(image, rows, toSource, {image.cols, part.height}, cv::INTER_LINEAR | cv::WARP_INVERSE_MAP);
    return rows.colRange(part.x, part.x + part.width);
}

cv::Mat withScaledCanvas(const cv::Mat &image, double factor, Preprocessing::Margins &margins)
{
    cv::Mat result;
    cv::resize(image, result, {int(std::ceil(image.cols * factor)), int(std::ceil(image.rows * factor))});
    for (int *margin : {&margins.left, &margins.top, &margins.right, &margins.bottom})
        *margin = int(*margin * factor);
    return result;
}

} // namespace

const std::vector<std::string> &kindNames()
{
    static const std::vector<std::string> names{"translate-x", "translate-y", "scale", "contrast",
                                                "brightness",  "blur",        "flip"};
    return names;
}

int Group::size() const
{
    return std::popcount(members);
}

std::string Group::name() const
{
    return joined(*this, {"Translate X", "Translate Y", "Scale", "Contrast", "Brightness", "Blur", "Flip"},
                  " + ");
}

std::string Group::shortName() const
{
    if (size() == 1)
        return name();
    return size() == 2 ? joined(*this, {"X", "Y", "Scale", "Contrast", "Bright", "Blur", "Flip"}, "+")
                       : joined(*this, {"X", "Y", "Sc", "Co", "Br", "Bl", "Fl"}, "+");
}

std::vector<Group> groupsOfSize(int size, Group among)
{
    if (size == 0)
        return {Group()};
    std::vector<Group> groups;
    for (std::uint8_t rest = among.members; rest != 0;) {
        const auto first = std::uint8_t(1U << std::countr_zero(rest));
        rest ^= first;
        for (const Group others : groupsOfSize(size - 1, {rest}))
            groups.push_back({std::uint8_t(first | others.members)});
    }
    return groups;
}

std::string Change::describe(Group group) const
{
    const std::array texts{fmt::format("x {:+}", x),
                           fmt::format("y {:+}", y),
                           fmt::format("scale {:.1f}", scale),
                           fmt::format("contrast {:.1f}", contrast),
                           fmt::format("brightness {:+}", brightness),
                           fmt::format("blur {}", blur),
                           std::string("flip")};
    Names names;
    std::ranges::transform(texts, names.begin(), [](const std::string &text) { return text.c_str(); });
    return joined(group, names, ", ");
}

Change drawChange(Group group, RandomStream &random, cv::Size frame, const ChangeOptions &options)
{
    const auto between = [&](int lowest, int highest) {
        return lowest + int(random.below(highest - lowest + 1));
    };
    const auto shift = [&](double share) {
        return int(std::lround(between(-50, 49) * (options.proportionalShifts ? share : 1)));
    };
    return {.x = group.has(TranslateX) ? shift(frame.width / 640.0) : 0,
            .y = group.has(TranslateY) ? shift(frame.height / 480.0) : 0,
            .scale = group.has(Scale) ? between(5, 19) / 10.0 : 1,
            .contrast = group.has(Contrast) ? between(5, 19) / 10.0 : 1,
            .brightness = group.has(Brightness) ? between(-21, 20) : 0,
            .blur = group.has(Blur) ? between(1, 10) : 0,
            .flip = group.has(Flip)};
}

cv::Mat applyChange(const cv::Mat &frame, const Change &change, const ChangeOptions &options,
                    Preprocessing::Margins margins)
{
    cv::Mat image = change.x != 0 || change.y != 0 ? shifted(frame, change.x, change.y) : frame;
    if (change.scale != 1 && options.resizesCanvas)
        image = withScaledCanvas(image, change.scale, margins);

    // The other changes need only the part that the model will see.
    const cv::Rect seen(change.flip ? margins.right : margins.left, margins.top,
                        image.cols - margins.left - margins.right, image.rows - margins.top - margins.bottom);
    const int reach = change.blur > 0 ? blurReach : 0;
    const cv::Rect needed =
        (seen - cv::Point(reach, reach) + cv::Size(2 * reach, 2 * reach)) & cv::Rect({}, image.size());
    image =
        change.scale != 1 && !options.resizesCanvas ? zoomedPart(image, change.scale, needed) : image(needed);
    if (change.contrast != 1)
        image = withLevels(image, change.contrast, 0);
    if (change.brightness != 0)
        image = withLevels(image, 1, change.brightness);
    if (change.blur > 0)
        image = blurred(image, change.blur)(seen - needed.tl());
    return change.flip ? mirrored(image) : image;
}

} // namespace latentlens::steering
