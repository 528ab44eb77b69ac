#include "plugins/steering/Report.h"

#include "core/base/Parallel.h"
#include "core/data/Preprocess.h"

#include <fmt/format.h>
#include <opencv2/imgproc.hpp>

namespace latentlens::steering {
namespace {

/// The height is that of the window's gallery, so that the digits stay sharp.
constexpr int pictureHeight = 112;
constexpr int captionHeight = 14;
constexpr int narrowestPicture = 156;
constexpr int widestPicture = 204;
/// A steering wheel may turn past the level, and a needle must not.
constexpr double steepestNeedle = 85;

cv::Mat thumbnailOf(const cv::Mat &frame)
{
    const double factor =
        std::min(double(pictureHeight - captionHeight) / frame.rows, double(widestPicture) / frame.cols);
    const auto scaled = [&](int side) { return std::max(1, int(side * factor)); };
    return fitImage({frame}, {.shape = {3, scaled(frame.rows), scaled(frame.cols)}});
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

void writeCaption(cv::Mat &picture, const std::string &text, bool atRight, const cv::Scalar &colour)
{
    constexpr double size = 0.35;
    constexpr int margin = 3;
    const int width = cv::getTextSize(text, cv::FONT_HERSHEY_SIMPLEX, size, 1, nullptr).width;
    cv::putText(picture, text, {atRight ? picture.cols - margin - width : margin, captionHeight - margin - 1},
                cv::FONT_HERSHEY_SIMPLEX, size, colour, 1, cv::LINE_AA);
}

cv::Mat withAngles(const cv::Mat &frame, double expected, double predicted, const Angles &angles)
{
    const cv::Scalar white(255, 255, 255);
    const cv::Scalar orange(255, 170, 0);
    const int decimals = angles.unit == AngleUnit::Degrees ? 1 : 3;
    const cv::Mat thumbnail = thumbnailOf(frame);
    cv::Mat picture(pictureHeight, std::max(narrowestPicture, thumbnail.cols), CV_8UC3, cv::Scalar::all(40));
    thumbnail.copyTo(picture(
        cv::Rect({(picture.cols - thumbnail.cols) / 2, pictureHeight - thumbnail.rows}, thumbnail.size())));
    drawNeedle(picture, expected * angles.degreesToTheRight(), 0.62, white);
    drawNeedle(picture, predicted * angles.degreesToTheRight(), 0.5, orange);
    // Adding 0 drops the sign of what rounds to 0.
    const auto shown = [&](double angle) {
        return std::round(angle * std::pow(10, decimals)) / std::pow(10, decimals) + 0;
    };
    writeCaption(picture, fmt::format("true {:.{}f}", shown(expected), decimals), false, white);
    writeCaption(picture, fmt::format("model {:.{}f}", shown(predicted), decimals), true, orange);
    return picture;
}

ImageSet::Entry entryOf(const Report &report, std::size_t place)
{
    const Row &row = report.seen.rows[place];
    const cv::Mat frame = report.design.readFrame(row.untouched.sample);
    return {{withAngles(frame, row.untouched.angle, row.untouched.prediction, report.angles),
             withAngles(applyChange(frame, row.change, report.design.changes), row.expected(), row.prediction,
                        report.angles)},
            fmt::format("{}\nAdded {:+.3g}, INC {}, {}", row.change.describe(report.groupOf(place)),
                        row.addedDeviation(), report.incOf(place),
                        report.design.frameName(report.seen.rows[place].untouched.sample))};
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
