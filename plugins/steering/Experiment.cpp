#include "plugins/steering/Experiment.h"

#include "core/base/Error.h"
#include "core/base/Hash.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/data/Preprocess.h"
#include "core/data/images/ImageFiles.h"

#include <fmt/format.h>

#include <atomic>
#include <mutex>

namespace latentlens::steering {
namespace {

constexpr std::int64_t mostRows = 2'000'000;
/// Changes of one frame that a thread takes at a time.
constexpr std::int64_t taskSize = 128;

class Experiment
{
public:
    Experiment(const Design &design, const SteeringModel &model, Progress &progress)
        : m_design(design)
        , m_images(*design.log.images)
        , m_model(model)
        , m_progress(progress)
        , m_changesPerFrame(std::ssize(design.groups) * design.draws)
        , m_thresholds(design.thresholds.begin(), design.thresholds.end())
        , m_seen{.baseline = Baseline(model.neuronCount())}
    {
    }

    Observations run()
    {
        const std::int64_t frames = (m_images.size() - 1) / m_design.stride + 1;
        if (frames * m_changesPerFrame > mostRows)
            throw Error(Error::Kind::Limit, {},
                        fmt::format("That makes {} changed frames, and the limit is {}.",
                                    grouped(frames * m_changesPerFrame), grouped(mostRows)),
                        "Raise --stride, or take fewer --sizes or --draws.");
        runBaseline(frames);
        runChanged();
        return std::move(m_seen);
    }

private:
    double angleOf(float output, std::int64_t sample, const Change &change = {}, Group group = {}) const
    {
        if (std::isnan(output))
            throw Error(Error::Kind::Model, m_images.file(sample),
                        fmt::format("The model's values are not finite on this frame ({}).",
                                    group.size() > 0 ? change.describe(group) : "untouched"),
                        "Check the model's weights and its preprocessing.");
        return output * m_design.outputFactor;
    }

    Frame runUntouched(std::int64_t sample)
    {
        const cv::Mat cropped = m_design.readCropped(sample);
        const SteeringModel::Answers answers = m_model.run({&cropped, 1});
        const double prediction = angleOf(answers.angles.front(), sample);
        const std::scoped_lock lock(m_mutex);
        m_seen.baseline.add({answers.neurons.data(), std::size_t(answers.neurons.size())});
        return {sample, m_design.log.targets[sample], prediction};
    }

    void runBaseline(std::int64_t count)
    {
        std::vector<Frame> frames(count);
        std::vector<std::string> failures(count);
        std::atomic<std::int64_t> done = 0;
        parallelFor(count, 1, [&](std::int64_t index, std::int64_t) {
            try {
                frames[index] = runUntouched(index * m_design.stride);
            } catch (const Error &error) {
                if (error.kind() != Error::Kind::Input && error.kind() != Error::Kind::Limit)
                    throw;
                failures[index] = error.cause();
            }
            m_progress.step("Running the untouched frames", ++done, count);
        });
        for (std::int64_t index = 0; index < count; ++index) {
            if (failures[index].empty())
                m_seen.frames.push_back(frames[index]);
            else
                m_seen.unreadable.push_back({m_images.key(index * m_design.stride), failures[index]});
        }
        if (m_seen.frames.empty())
            throw Error(Error::Kind::Input, m_images.file(0), "No frame can be used. " + failures.front(),
                        "Check the frames and the preprocessing.");
    }

    void runChanged()
    {
        m_seen.rowsPerGroup = m_seen.frames.size() * m_design.draws;
        m_seen.rows.resize(m_seen.rowsPerGroup * m_design.groups.size());
        m_seen.inc.resize(std::ssize(m_seen.rows), std::ssize(m_thresholds));
        const std::int64_t tasksPerFrame = (m_changesPerFrame - 1) / taskSize + 1;
        parallelFor(std::ssize(m_seen.frames) * tasksPerFrame, 1, [&](std::int64_t task, std::int64_t) {
            const std::int64_t frame = task / tasksPerFrame;
            const cv::Mat pixels = m_design.readFrame(m_seen.frames[frame].sample);
            const std::int64_t first = task % tasksPerFrame * taskSize;
            const std::int64_t end = std::min(first + taskSize, m_changesPerFrame);
            const int batch = m_model.runnerInfo().batchSize;
            for (std::int64_t change = first; change < end; change += batch)
                runBatch(frame, pixels, change, std::min(change + batch, end));
        });
    }

    void runBatch(std::int64_t frame, const cv::Mat &pixels, std::int64_t first, std::int64_t end)
    {
        const std::string name = m_design.frameName(m_seen.frames[frame].sample);
        // Keyed by the frame's name, so that a row stays the same whatever else the run holds.
        const std::uint64_t frameSeed = quickHash(std::as_bytes(std::span(name)), m_design.seed);
        std::vector<std::size_t> places;
        std::vector<cv::Mat> changed;
        for (std::int64_t index = first; index < end; ++index) {
            const auto [group, draw] = std::div(int(index), m_design.draws);
            RandomStream random(frameSeed, std::uint64_t(draw) << kindCount | m_design.groups[group].members);
            places.push_back(group * m_seen.rowsPerGroup + frame * m_design.draws + draw);
            Row &row = m_seen.rows[places.back()];
            row = {m_seen.frames[frame],
                   drawChange(m_design.groups[group], random, pixels.size(), m_design.changes)};
            changed.push_back(applyChange(pixels, row.change, m_design.changes, m_design.preprocessing.crop));
        }
        const SteeringModel::Answers answers = m_model.run(changed);
        for (std::int64_t index = 0; index < end - first; ++index) {
            const std::size_t place = places[index];
            Row &row = m_seen.rows[place];
            row.prediction = angleOf(answers.angles[index], row.untouched.sample, row.change,
                                     m_design.groups[place / m_seen.rowsPerGroup]);
            m_seen.baseline.countNew({answers.neurons.row(index).data(), std::size_t(answers.neurons.cols())},
                                     m_thresholds,
                                     {m_seen.inc.row(std::int64_t(place)).data(), m_thresholds.size()});
        }
        m_progress.step("Running the changed frames", m_done += end - first, std::ssize(m_seen.rows));
    }

    const Design &m_design;
    const ImageDataset &m_images;
    const SteeringModel &m_model;
    Progress &m_progress;
    std::int64_t m_changesPerFrame;
    std::vector<float> m_thresholds;
    Observations m_seen;
    std::mutex m_mutex;
    std::atomic<std::int64_t> m_done = 0;
};

} // namespace

cv::Mat Design::readFrame(std::int64_t sample) const
{
    return toEightBit(fitImage(log.images->image(sample), {.applyExif = preprocessing.applyExif}));
}

cv::Mat Design::readCropped(std::int64_t sample) const
{
    return fitImage({readFrame(sample)}, {.crop = preprocessing.crop});
}

std::string Design::frameName(std::int64_t sample) const
{
    return std::filesystem::path(log.images->key(sample)).filename();
}

Observations runExperiment(const Design &design, const SteeringModel &model, Progress &progress)
{
    return Experiment(design, model, progress).run();
}

} // namespace latentlens::steering
