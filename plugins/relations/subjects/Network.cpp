#include "plugins/relations/subjects/Network.h"

#include "core/analyses/InputArguments.h"
#include "core/base/Error.h"
#include "core/base/Parallel.h"
#include "core/base/Random.h"
#include "core/data/OpenDataset.h"
#include "core/data/Preprocess.h"
#include "core/data/RegressionSet.h"
#include "core/extraction/NormalisationCheck.h"
#include "core/metrics/algebra/ClassRows.h"

#include <fmt/format.h>

namespace latentlens::relations {
namespace {

Signature signatureOf(ImageShape shape)
{
    Input image{"image", {shape.height, shape.width}, {"y", "x"}, 0, 1};
    if (shape.channels > 1) {
        image.shape.push_back(shape.channels);
        image.axes.emplace_back("colour");
    }
    return {.inputs = {image}, .tolerance = 1e-3};
}

std::shared_ptr<const ImageDataset> openImages(const std::string &model, const Arguments &arguments,
                                               Progress &progress)
{
    if (!arguments.has("data"))
        throw Error(Error::Kind::Usage, model, "A network needs images to try relations on.",
                    "Give them with --data.");
    std::shared_ptr<const ImageDataset> images;
    try {
        images = std::dynamic_pointer_cast<const ImageDataset>(openDataset(arguments.text("data"), progress));
    } catch (const Error &asClasses) {
        try {
            images = openRegressionSet(arguments.text("data"), progress).images;
        } catch (const Error &) {
            throw Error(asClasses);
        }
    }
    if (!images)
        throw Error(Error::Kind::Input, arguments.text("data"), "It holds vectors, not images.",
                    "Give a set of images.");
    return images;
}

class Network : public Subject
{
public:
    Network(const std::string &path, const Arguments &arguments, Context &context)
        : Subject(path)
        , m_context(context)
        , m_images(openImages(path, arguments, context))
    {
        OpenedModel opened = openModel(path, parseDevice(arguments.text("device")), context);
        m_preprocessing = settlePreprocessing(inputSettings(arguments), opened, *m_images, opened.findings);
        m_runner = opened.model->createRunner({.input = m_preprocessing.shape, .threads = threadBudget()});
        m_hash = opened.hash + " " + m_images->contentHash(context);
        setSignature(signatureOf(m_preprocessing.shape));
        for (const Finding &finding : opened.findings)
            context.note(finding);
        // A network that is fed wrongly hardly reacts to its input, and so has relations that it lacks in
        // use.
        checkNormalisation(inputSettings(arguments), arguments.flag("force"), opened,
                           {m_runner, m_preprocessing}, m_images, context);
    }

    std::string hash() const override { return m_hash; }

    Samples draw(int count, std::uint64_t seed, Progress &progress) const override
    {
        std::vector order = firstRows(m_images->size());
        RandomStream(seed).shuffle(std::span(order));
        Samples samples;
        for (auto next = order.begin(); next != order.end() && std::ssize(samples) < count; ++next) {
            progress.step("Reading images", std::ssize(samples), count);
            try {
                samples.push_back({toBlock(m_images->image(*next))});
            } catch (const Error &error) {
                if (error.kind() != Error::Kind::Input && error.kind() != Error::Kind::Limit)
                    throw;
                m_context.note({Finding::Severity::Warning, "skipped-image",
                                fmt::format("{} is left out: {}",
                                            std::filesystem::path(m_images->key(*next)).filename().string(),
                                            error.cause())});
            }
        }
        return samples;
    }

protected:
    std::vector<Output> compute(std::span<const Sample> samples, Progress &) override
    {
        std::vector<Output> outputs(samples.size());
        parallelFor(std::ssize(samples), 1, [&](std::int64_t sample, std::int64_t) {
            outputs[sample] = logitsOf(samples[sample][0]);
        });
        return outputs;
    }

private:
    Block toBlock(const DecodedImage &image) const
    {
        const cv::Mat fitted = fitImage(image, m_preprocessing);
        cv::Mat values;
        fitted.convertTo(values, CV_64F, fitted.depth() == CV_8U ? 1.0 / 255 : 1.0);
        const Eigen::Map<const Eigen::VectorXd> pixels(values.ptr<double>(), m_preprocessing.shape.values());
        return {signature().inputs[0].shape, pixels.cwiseMax(0.0).cwiseMin(1.0)};
    }

    Output logitsOf(const Block &image) const
    {
        const ImageShape shape = m_preprocessing.shape;
        Eigen::VectorXf pixels = image.values.cast<float>();
        std::vector<float> input(shape.values());
        normaliseImage(cv::Mat(shape.height, shape.width, CV_32FC(shape.channels), pixels.data()),
                       m_preprocessing, input);
        Eigen::VectorXf logits(m_runner->info().classCount);
        m_runner->run(input, 1, {logits.data(), std::size_t(logits.size())}, {});
        return logits.cast<double>();
    }

    Context &m_context;
    std::shared_ptr<const ImageDataset> m_images;
    Preprocessing m_preprocessing;
    std::shared_ptr<Runner> m_runner;
    std::string m_hash;
};

} // namespace

std::unique_ptr<Subject> openNetwork(const std::string &path, const Arguments &arguments, Context &context)
{
    return std::make_unique<Network>(path, arguments, context);
}

} // namespace latentlens::relations
