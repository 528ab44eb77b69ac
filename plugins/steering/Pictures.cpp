#include "plugins/steering/Report.h"

#include "core/base/Parallel.h"

#include <fmt/format.h>
#include <opencv2/imgproc.hpp>

namespace latentlens::steering {
namespace {

/// That of the window's gallery, so that the digits stay sharp.
constexpr int pictureHeight = 112;
constexpr int widestPicture = 300;
/// A steering wheel may turn past the level, and a needle must not.
constexpr double steepestNeedle = 85;

cv::Mat thumbnailOf(const cv::Mat &frame)
{
    const double factor = std::min(double(pictureHeight) / frame.rows, double(widestPicture) / frame.cols);
    cv::Mat picture;
    cv::resize(frame, picture,
               {std::max(1, int(std::lround(frame.cols * factor))),
                std::max(1, int(std::lround(frame.rows * factor)))},
               0, 0, cv::INTER_AREA);
    if (picture.channels() == 1)
        cv::cvtColor(picture, picture, cv::COLOR_GRAY2RGB);
    return picture;
}

void drawNeedle(cv::Mat &picture, double degrees, double length, const cv::Scalar &colour)
{
    constexpr int fractionBits = 4;
    const double turn = std::clamp(degrees, -steepestNeedle, steepestNeedle) * std::numbers::pi / 180;
    const cv::Point2d foot(picture.cols / 2.0, picture.rows - 1);
    const cv::Point2d tip = foot + length * picture.rows * cv::Point2d(std::sin(turn), -std::cos(turn));
    for (const auto &[ink, width] : {std::pair(cv::Scalar(), 3), {colour, 2}})
        cv::line(picture, foot * (1 << fractionBits), tip * (1 << fractionBits), ink, width, cv::LINE_AA,
                 fractionBits);
}

void writeLine(cv::Mat &picture, int line, const std::string &text, const cv::Scalar &colour)
{
    constexpr int height = 13;
    constexpr double size = 0.36;
    const int width = cv::getTextSize(text, cv::FONT_HERSHEY_SIMPLEX, size, 1, nullptr).width + 6;
    cv::Mat band = picture(cv::Rect(0, line * height, width, height) & cv::Rect({}, picture.size()));
    if (band.empty())
        return;
    band.convertTo(band, -1, 0.25);
    cv::putText(band, text, {3, height - 3}, cv::FONT_HERSHEY_SIMPLEX, size, colour, 1, cv::LINE_AA);
}

cv::Mat withAngles(const cv::Mat &frame, double expected, double predicted, const Angles &angles)
{
    const cv::Scalar white(255, 255, 255);
    const cv::Scalar orange(255, 170, 0);
    const int decimals = angles.unit == AngleUnit::Degrees ? 1 : 3;
    cv::Mat picture = thumbnailOf(frame);
    drawNeedle(picture, expected * angles.degreesToTheRight(), 0.62, white);
    drawNeedle(picture, predicted * angles.degreesToTheRight(), 0.5, orange);
    // Adding 0 drops the sign of a mirrored 0.
    writeLine(picture, 0, fmt::format("true {:.{}f}", expected + 0, decimals), white);
    writeLine(picture, 1, fmt::format("model {:.{}f}", predicted, decimals), orange);
    return picture;
}

ImageSet::Entry entryOf(const Report &report, std::size_t place)
{
    const Row &row = report.seen.rows[place];
    const cv::Mat frame = report.design.readFrame(row.untouched.sample);
    return {{withAngles(frame, row.untouched.angle, row.untouched.prediction, report.angles),
             withAngles(applyChange(frame, row.change, report.design.changes), row.expected(), row.prediction,
                        report.angles)},
            fmt::format("{}\n{}: {:+.3g}, INC {}", row.change.describe(report.groupOf(place)),
                        std::filesystem::path(report.frameOf(place)).filename().string(),
                        row.addedDeviation(), report.incOf(place))};
}

} // namespace

std::vector<ImageSet> picturesOf(const Report &report, Progress &progress)
{
    std::vector<ImageSet> sets;
    for (const Comparison &comparison : report.comparisons) {
        progress.step("Drawing the worst frames", std::ssize(sets), std::ssize(report.comparisons));
        const std::vector<std::size_t> rows = report.worstRows(comparison);
        ImageSet &set = sets.emplace_back("Worst frames: " + sizeTitle(comparison.size));
        set.entries.resize(rows.size());
        parallelFor(std::ssize(rows), 1, [&](std::int64_t index, std::int64_t) {
            set.entries[index] = entryOf(report, rows[index]);
        });
    }
    return sets;
}

} // namespace latentlens::steering
