#pragma once

#include "core/base/Random.h"
#include "core/model/Preprocessing.h"

#include <opencv2/core/mat.hpp>

#include <array>
#include <string>
#include <vector>

// The seven transformations of Toohey, Raunak and Binkley, and their groups.
namespace latentlens::steering {

/// In the order in which they are applied.
enum Kind : std::uint8_t { TranslateX, TranslateY, Scale, Contrast, Brightness, Blur, Flip };
inline constexpr int kindCount = 7;

/// "translate-x", "translate-y", "scale" and so on.
const std::vector<std::string> &kindNames();

struct Group
{
    std::uint8_t members = 0; ///< One bit for each Kind.

    bool has(Kind kind) const { return ((members >> kind) & 1) != 0; }
    int size() const;
    /// "Translate X + Contrast".
    std::string name() const;
    /// Short enough for the side of a chart.
    std::string shortName() const;
};

/// The subsets of that size, in the order of a dictionary.
std::vector<Group> groupsOfSize(int size, Group among = {0x7f});

/// One draw of a group's parameters. The defaults change nothing.
struct Change
{
    int x = 0; ///< Pixels to the right.
    int y = 0; ///< Pixels down.
    double scale = 1;
    double contrast = 1;
    int brightness = 0;
    int blur = 0; ///< 1 to 10, as DeepTest numbers them.
    bool flip = false;

    /// "x +12, contrast 1.4, flip".
    std::string describe(Group group) const;
    /// What an angle should become.
    double expected(double angle) const { return flip ? -angle : angle; }
};

struct ChangeOptions
{
    /// Scales the shifts from the paper's frames of 640 x 480 to the frame's size.
    bool proportionalShifts = false;
    /// Scale resizes the whole canvas, as in DeepTest, and does not zoom within it.
    bool resizesCanvas = false;
};

Change drawChange(Group group, RandomStream &random, cv::Size frame, const ChangeOptions &options);

/// The 8-bit frame, changed and then without its margins, which grow and shrink with the canvas. The result
/// may share the frame's pixels.
cv::Mat applyChange(const cv::Mat &frame, const Change &change, const ChangeOptions &options = {},
                    Preprocessing::Margins margins = {});

} // namespace latentlens::steering
