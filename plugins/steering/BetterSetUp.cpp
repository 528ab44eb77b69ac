#include "plugins/steering/BetterSetUp.h"

#include "core/base/Error.h"
#include "core/base/Parallel.h"
#include "core/base/Random.h"
#include "core/base/Text.h"
#include "core/metrics/algebra/ClassRows.h"
#include "core/model/PreprocessingPresets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace latentlens::steering {
namespace {

constexpr Eigen::Index trialFrames = 64;
constexpr Eigen::Index screeningFrames = 16;
constexpr Eigen::Index leastFrames = 8;

struct Attempt
{
    Feeding feeding;
    Angles angles;
    Eigen::ArrayXd deviations;
};

/// The one in use comes first.
std::vector<Feeding> commonFeedings(const Feeding &used, const std::optional<Preprocessing> &stated)
{
    using enum Preprocessing::Colour;
    std::vector normalisations{used.preprocessing, stated.value_or(used.preprocessing)};
    for (const PreprocessingPreset &preset : preprocessingPresets()) {
        if (std::ranges::contains(split("none raw signed imagenet caffe", ' '), preset.name) &&
            std::ssize(preset.preprocessing.mean) <= used.preprocessing.shape.channels)
            normalisations.push_back(preset.preprocessing);
    }
    std::vector orders{std::pair(used.preprocessing.colour, used.swapsRedAndBlue)};
    if (used.preprocessing.shape.channels == 3)
        orders.insert(orders.end(), {{Rgb, false}, {Bgr, false}, {Yuv, false}, {Yuv, true}});
    std::vector<Feeding> feedings;
    for (const auto &[colour, swaps] : orders) {
        for (const Preprocessing &normalisation : normalisations) {
            Feeding other{used.preprocessing, swaps};
            other.preprocessing.colour = colour;
            other.preprocessing.scale = normalisation.scale;
            other.preprocessing.mean = normalisation.mean;
            other.preprocessing.deviation = normalisation.deviation;
            if (!std::ranges::contains(feedings, other))
                feedings.push_back(other);
        }
    }
    return feedings;
}

std::string flagsFor(const Attempt &better, const Attempt &used)
{
    std::vector<std::string> flags;
    if (better.angles != used.angles)
        flags.push_back(fmt::format("--model-unit {} --model-positive {}", better.angles.unitName(),
                                    better.angles.leftIsPositive ? "left" : "right"));
    if (better.feeding != used.feeding) {
        const Preprocessing &wanted = better.feeding.preprocessing;
        const auto list = [](const std::vector<double> &values, double neutral) {
            return fmt::format("{}", fmt::join(values.empty() ? std::vector{neutral} : values, ","));
        };
        flags.push_back(fmt::format("--scale {} --mean {} --std {} --colour {}", wanted.scale,
                                    list(wanted.mean, 0), list(wanted.deviation, 1),
                                    std::array{"rgb", "bgr", "yuv"}[std::size_t(wanted.colour)]));
        if (better.feeding.swapsRedAndBlue || used.feeding.swapsRedAndBlue)
            flags.emplace_back(better.feeding.swapsRedAndBlue ? "--swap-red-blue"
                                                              : "without --swap-red-blue");
    }
    return join(flags, " ");
}

class SetUpTrial
{
public:
    SetUpTrial(const Design &design, const SteeringModel &model, const OpenSettings &open, Progress &progress)
        : m_model(model)
        , m_open(open)
        , m_progress(progress)
    {
        std::vector order = firstRows(design.log.images->size());
        RandomStream(0).shuffle(std::span(order));
        std::vector<double> logged;
        for (const int sample : std::span(order).first(std::min<std::size_t>(order.size(), trialFrames))) {
            progress.checkpoint();
            try {
                m_frames.push_back(design.readCropped(sample));
                logged.push_back(design.log.targets[sample]);
            } catch (const Error &error) {
                // The experiment lists such a frame.
                if (error.kind() != Error::Kind::Input && error.kind() != Error::Kind::Limit)
                    throw;
            }
        }
        m_logged = Eigen::Map<const Eigen::ArrayXd>(logged.data(), std::ssize(logged));
    }

    void run(const std::filesystem::path &log) const
    {
        const Eigen::Index count = m_logged.size();
        if (count < leastFrames)
            return;
        const Attempt used = read(m_model.feeding(), count, false);
        const double deviation = used.deviations.mean();
        // Any unit that shrinks the output to nothing would match this.
        const double blind = deviationOfBestConstant();
        if (!(deviation > blind / 4))
            return;
        const Feeding feeding = m_open.variesPixels ? likeliestFeeding() : used.feeding;
        const Attempt better = read(feeding, count, m_open.variesAngles);
        const Eigen::ArrayXd gains = used.deviations - better.deviations;
        const double error = std::sqrt((gains - gains.mean()).square().mean() / double(count - 1));
        if (better.deviations.mean() < std::min(deviation * 2 / 3, 0.8 * blind) && gains.mean() > 3 * error)
            throw Error(
                Error::Kind::Usage, log,
                fmt::format("The set-up looks wrong. On {} the model is off by {:.3g} on average, but by "
                            "{:.3g} with other settings.",
                            counted(count, "untouched frame"), deviation, better.deviations.mean()),
                fmt::format("Check how it was trained, and give {}. To keep your settings, state them and "
                            "add --force.",
                            flagsFor(better, used)));
    }

private:
    double deviationOfBestConstant() const
    {
        Eigen::ArrayXd sorted = m_logged;
        std::sort(sorted.begin(), sorted.end());
        return (sorted - sorted[sorted.size() / 2]).abs().mean();
    }

    /// On the first frames, in the model's unit or in the one that fits best.
    Attempt read(const Feeding &feeding, Eigen::Index count, bool variesAngles) const
    {
        Eigen::ArrayXd outputs(count);
        parallelFor(count, 1, [&](std::int64_t frame, std::int64_t) {
            m_progress.checkpoint();
            outputs[frame] = m_model.run({&m_frames[frame], 1}, feeding).angles.front();
        });
        const auto in = [&](const Angles &angles) {
            const double factor = angles.degreesToTheRight() / m_open.ofLog.degreesToTheRight();
            return Attempt{feeding, angles, (outputs * factor - m_logged.head(count)).abs()};
        };
        Attempt best = in(m_open.ofModel);
        for (std::size_t unit = 0; variesAngles && unit < unitNames().size(); ++unit) {
            for (const bool leftIsPositive : {false, true})
                keepBetter(best, in({AngleUnit(unit), m_open.ofModel.fullLock, leftIsPositive}));
        }
        return best;
    }

    /// The earlier one changes less, so a near tie goes to it.
    static void keepBetter(Attempt &best, Attempt other)
    {
        if (other.deviations.mean() < 0.9 * best.deviations.mean())
            best = std::move(other);
    }

    Feeding likeliestFeeding() const
    {
        const std::vector<Feeding> feedings = commonFeedings(m_model.feeding(), m_open.stated);
        const Eigen::Index count = std::min(screeningFrames, m_logged.size());
        Attempt best = read(feedings.front(), count, m_open.variesAngles);
        for (std::int64_t index = 1; index < std::ssize(feedings); ++index) {
            m_progress.step("Trying other preprocessing", index, std::ssize(feedings));
            try {
                keepBetter(best, read(feedings[index], count, m_open.variesAngles));
            } catch (const Error &) {
                m_progress.checkpoint(); // A model that takes bytes refuses values outside their range.
            }
        }
        return best.feeding;
    }

    const SteeringModel &m_model;
    const OpenSettings &m_open;
    Progress &m_progress;
    std::vector<cv::Mat> m_frames;
    Eigen::ArrayXd m_logged;
};

} // namespace

void refuseBetterSetUp(const Design &design, const SteeringModel &model, const OpenSettings &open,
                       Progress &progress)
{
    if (open.variesAngles || open.variesPixels)
        SetUpTrial(design, model, open, progress).run(design.log.images->info().path);
}

} // namespace latentlens::steering
