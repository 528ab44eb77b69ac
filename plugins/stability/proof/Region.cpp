#include "plugins/stability/proof/Region.h"

namespace latentlens::stability {
namespace {

void include(Interval &range, double value)
{
    range = {std::min(range.low, value), std::max(range.high, value)};
}

} // namespace

/// The least and greatest value that one pixel reads. It halves the range of steps, and drops each part whose
/// enclosing rectangle holds nothing new, so the result is that of trying all steps at a fraction of the
/// cost.
class Region::PixelSearch
{
public:
    PixelSearch(const Region &region, std::span<const double> image, int feature, const Cuts::Axis *axis)
        : m_region(region)
        , m_perturbation(region.m_perturbation)
        , m_place(region.m_canvas.placeOf(feature))
        , m_plane(region.m_canvas, image, m_place.channel)
        , m_axis(axis)
    {
        if (region.m_original == Original::Included)
            include(m_found, image[feature]);
    }

    Interval run()
    {
        const Steps all{0, int(m_region.m_steps.size()) - 1, 0, m_region.m_downSteps - 1};
        readAt(all.first, all.top);
        readAt(all.last, all.bottom);
        if (all.last > 0 || all.bottom > 0)
            search(all);
        return withLight(m_found);
    }

private:
    struct Steps
    {
        int first = 0;
        int last = 0;
        int top = 0;
        int bottom = 0;
    };

    Point sourceAt(int step, int downStep) const
    {
        Point source = m_region.m_steps[step].sourceOf(m_place.x, m_place.y);
        if (m_perturbation.change == Change::Translation)
            source.y = m_place.y - m_perturbation.down.at(downStep, m_region.m_downSteps);
        return source;
    }

    void readAt(int step, int downStep) { include(m_found, m_plane.read(sourceAt(step, downStep))); }

    Interval withLight(const Interval &range) const
    {
        return {lit(m_region.m_canvas, range.low, m_perturbation.light.low),
                lit(m_region.m_canvas, range.high, m_perturbation.light.high)};
    }

    bool holdsNews(const Interval &range) const
    {
        if (range.low >= m_found.low && range.high <= m_found.high)
            return false;
        const Interval offered = withLight(range);
        const Interval known = withLight(m_found);
        if (!m_axis)
            return offered.low < known.low || offered.high > known.high;
        return m_axis->cellOf(offered.low) < m_axis->cellOf(known.low) ||
               m_axis->cellOf(offered.high) > m_axis->cellOf(known.high);
    }

    /// The opposite corners of a rectangle around all that the pixel reads between these steps.
    std::pair<Point, Point> enclosure(const Steps &steps) const
    {
        const Point from = sourceAt(steps.first, steps.top);
        const Point to = sourceAt(steps.last, steps.bottom);
        Point low{std::min(from.x, to.x), std::min(from.y, to.y)};
        Point high{std::max(from.x, to.x), std::max(from.y, to.y)};
        if (m_perturbation.change != Change::Rotation)
            return {low, high};

        // An arc bulges past its ends where it crosses an axis through the centre.
        const Point centre = centreOf(m_region.m_canvas);
        const double radius = std::sqrt((m_place.x - centre.x) * (m_place.x - centre.x) +
                                        (m_place.y - centre.y) * (m_place.y - centre.y));
        const bool isWide =
            m_region.m_steps[steps.last].pose().amount - m_region.m_steps[steps.first].pose().amount > 179;
        if (isWide || (from.y > centre.y && to.y < centre.y))
            high.x = centre.x + radius;
        if (isWide || (from.y < centre.y && to.y > centre.y))
            low.x = centre.x - radius;
        if (isWide || (from.x < centre.x && to.x > centre.x))
            high.y = centre.y + radius;
        if (isWide || (from.x > centre.x && to.x < centre.x))
            low.y = centre.y - radius;
        // Unlike the other transformations, a rotation is not monotonic once it is rounded.
        const double margin = 0x1p-48 * (centre.x + centre.y + 1);
        return {{low.x - margin, low.y - margin}, {high.x + margin, high.y + margin}};
    }

    /// Within a cell of the grid a bilinear function peaks at corners, so these values bound the rectangle's.
    /// Where the pixels around it hold nothing new, their range will do.
    Interval rangeIn(const Point &low, const Point &high) const
    {
        const int left = Plane::below(low.x);
        const int right = Plane::above(high.x);
        const int top = Plane::below(low.y);
        const int bottom = Plane::above(high.y);
        Interval pixels = nothing;
        for (int y = top; y <= bottom; ++y) {
            for (int x = left; x <= right; ++x)
                include(pixels, m_plane.pixel(x, y));
        }
        if (!holdsNews(pixels))
            return pixels;
        Interval range = nothing;
        for (int y = top; y <= bottom; ++y) {
            for (int x = left; x <= right; ++x)
                include(range, m_plane.read({std::clamp<double>(x, low.x, high.x),
                                             std::clamp<double>(y, low.y, high.y)}));
        }
        const double margin = 0x1p-48 * pixels.high;
        return {std::max(range.low - margin, pixels.low), std::min(range.high + margin, pixels.high)};
    }

    void search(const Steps &steps)
    {
        const auto [low, high] = enclosure(steps);
        const Interval range = rangeIn(m_plane.nearCanvas(low), m_plane.nearCanvas(high));
        if (!holdsNews(range))
            return;
        const auto [first, last, top, bottom] = steps;
        if (last - first > 1 && last - first >= bottom - top) {
            const int middle = (first + last) / 2;
            readAt(middle, top);
            search({first, middle, top, bottom});
            search({middle, last, top, bottom});
        } else if (bottom - top > 1) {
            const int middle = (top + bottom) / 2;
            readAt(first, middle);
            search({first, last, top, middle});
            search({first, last, middle, bottom});
        } else if (m_perturbation.isSampled) {
            for (const int step : {first, last}) {
                readAt(step, top);
                readAt(step, bottom);
            }
        } else {
            include(m_found, range.low);
            include(m_found, range.high);
        }
    }

    static constexpr Interval nothing{HUGE_VAL, -HUGE_VAL};

    const Region &m_region;
    const Perturbation &m_perturbation;
    Canvas::Place m_place;
    Plane m_plane;
    const Cuts::Axis *m_axis;
    Interval m_found = nothing;
};

Region::Region(const Canvas &canvas, const Perturbation &perturbation, Original original)
    : m_canvas(canvas)
    , m_perturbation(perturbation)
    , m_original(original)
{
    // A translation sweeps a rectangle, so one step encloses it exactly.
    const bool isRectangle = perturbation.change == Change::Translation && !perturbation.isSampled;
    const auto stepsOver = [&](const Interval &range) {
        return range.width() == 0 ? 1 : isRectangle ? 2 : perturbation.steps;
    };
    m_downSteps = stepsOver(perturbation.down);
    const int steps = perturbation.change == Change::Epsilon ? 0 : stepsOver(perturbation.amount);
    m_steps.reserve(steps);
    for (int step = 0; step < steps; ++step)
        m_steps.emplace_back(canvas, perturbation.change, Pose{perturbation.amount.at(step, steps)});
}

Interval Region::rangeOf(std::span<const double> sample, int feature, const Cuts::Axis *axis) const
{
    if (m_perturbation.change != Change::Epsilon)
        return PixelSearch(*this, sample, feature, axis).run();
    const Interval range{sample[feature] + m_perturbation.amount.low,
                         sample[feature] + m_perturbation.amount.high};
    return m_canvas.isImage() ? Interval{std::max(range.low, 0.0), std::min(range.high, m_canvas.white)}
                              : range;
}

Box Region::box(std::span<const double> sample) const
{
    Box box{std::vector<double>(sample.size()), std::vector<double>(sample.size())};
    for (int feature = 0; feature < std::ssize(sample); ++feature) {
        const Interval range = rangeOf(sample, feature, nullptr);
        box.lower[feature] = range.low;
        box.upper[feature] = range.high;
    }
    return box;
}

Box Region::box(std::span<const double> sample, const Cuts &cuts) const
{
    Box box{{sample.begin(), sample.end()}, {sample.begin(), sample.end()}};
    for (const Cuts::Axis &axis : cuts.axes()) {
        const Interval range = rangeOf(sample, axis.feature, &axis);
        box.lower[axis.feature] = range.low;
        box.upper[axis.feature] = range.high;
    }
    return box;
}

} // namespace latentlens::stability
