#include "core/backends/torch/lanes/LaneNetwork.h"

#include "core/backends/torch/training/Variation.h"
#include "core/base/Random.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>
#include <numeric>
#include <utility>

namespace latentlens::libtorch::lanes {
namespace {

using Kind = NetworkLayer::Kind;

/// Zeros, aligned for the widest vector.
class Buffer
{
public:
    explicit Buffer(std::size_t floats)
        : m_storage(floats + alignment / sizeof(float))
    {
        void *start = m_storage.data();
        std::size_t room = m_storage.size() * sizeof(float);
        m_start = static_cast<float *>(std::align(alignment, floats * sizeof(float), start, room));
    }
    Buffer(const Buffer &) = delete;
    Buffer &operator=(const Buffer &) = delete;

    float *data() const { return m_start; }

private:
    static constexpr std::size_t alignment = 64;
    std::vector<float> m_storage;
    float *m_start;
};

std::vector<int> multiples(int count, int step)
{
    std::vector<int> offsets(count);
    for (int index = 0; index < count; ++index)
        offsets[index] = index * step;
    return offsets;
}

template <typename Float>
Runs<Float> runs(Float *start, const std::vector<int> &offsets)
{
    return {start, offsets.data(), int(offsets.size())};
}

/// What passes from one stage to the next, and its gradient.
struct Planes
{
    Planes(ImageShape sides, int laneCount)
        : shape(sides)
        , lanes(laneCount)
        , plane((sides.height * sides.width) |
                1) // Odd, or the channels would compete for one set of the cache.
        , vectors(plane * sides.channels)
        , values(std::size_t(vectors) * lanes)
        , gradients(std::size_t(vectors) * lanes)
    {
    }

    int offset(int channel, int y, int x) const { return (channel * plane + y * shape.width + x) * lanes; }

    /// The offsets of a block in the corner, in PyTorch's order.
    std::vector<int> offsets(ImageShape block) const
    {
        std::vector<int> found;
        for (int channel = 0; channel < block.channels; ++channel) {
            for (int y = 0; y < block.height; ++y) {
                for (int x = 0; x < block.width; ++x)
                    found.push_back(offset(channel, y, x));
            }
        }
        return found;
    }

    ImageShape shape;
    int lanes;
    int plane;
    int vectors;
    Buffer values;
    Buffer gradients;
};

struct Link
{
    const Kernels &kernels;
    const Planes &in;
    const Planes &out;
};

class Stage : protected Link
{
public:
    explicit Stage(const Link &link)
        : Link(link)
    {
    }
    virtual ~Stage() = default;

    /// There is no random stream in evaluation mode.
    virtual void forward(RandomStream *random) = 0;
    virtual void backward(bool reachesInput) = 0;
    /// Moves what the batch has gathered into the parameters' gradients.
    virtual void finishBatch() {}
};

/// A convolution or dense layer with its activation. A dense layer is a convolution as large as its input.
class Weighted : public Stage
{
public:
    Weighted(const Link &link, ImageShape window, ParameterView weight, ParameterView bias,
             Activation activation)
        : Stage(link)
        , m_taps(in.offsets(window))
        , m_channels(out.offsets({out.shape.channels, 1, 1}))
        , m_weight(weight)
        , m_bias(bias)
        , m_activation(activation)
        , m_biasSums(m_channels.size() * kernels.lanes)
    {
    }

    void forward(RandomStream * /*random*/) override
    {
        for (std::size_t channel = 0; channel < m_channels.size(); ++channel)
            kernels.fill(out.values.data() + m_channels[channel], area(),
                         m_bias.values ? m_bias.values[channel] : 0);
        for (int y = 0; y < out.shape.height; ++y) {
            kernels.multiply({m_weight.values, int(m_taps.size()), 1,
                              runs<const float>(in.values.data() + in.offset(0, y, 0), m_taps),
                              runs(out.values.data() + out.offset(0, y, 0), m_channels), out.shape.width});
        }
        for (const int channel : m_channels)
            kernels.activate(m_activation, out.values.data() + channel, area());
    }

    void backward(bool reachesInput) override
    {
        for (std::size_t channel = 0; channel < m_channels.size(); ++channel) {
            float *gradients = out.gradients.data() + m_channels[channel];
            kernels.activateBack(m_activation, out.values.data() + m_channels[channel], gradients, area());
            kernels.addUp(gradients, area(), m_biasSums.data() + channel * kernels.lanes);
        }
        gatherWeights();
        if (!reachesInput)
            return;
        kernels.fill(in.gradients.data(), in.vectors, 0);
        for (int y = 0; y < out.shape.height; ++y) {
            kernels.multiply({m_weight.values, 1, int(m_taps.size()),
                              runs<const float>(out.gradients.data() + out.offset(0, y, 0), m_channels),
                              runs(in.gradients.data() + in.offset(0, y, 0), m_taps), out.shape.width});
        }
    }

    void finishBatch() override
    {
        if (m_bias.gradient)
            moveSums(m_biasSums, m_channels.size(), m_bias.gradient);
        finishWeights(m_weight.gradient);
    }

protected:
    virtual void gatherWeights() = 0;
    virtual void finishWeights(float *gradient) = 0;

    int area() const { return out.shape.height * out.shape.width; }
    const std::vector<int> &taps() const { return m_taps; }
    const std::vector<int> &channels() const { return m_channels; }

    void moveSums(const Buffer &sums, std::size_t count, float *gradient) const
    {
        const float *lane = sums.data();
        for (std::size_t index = 0; index < count; ++index, lane += kernels.lanes)
            gradient[index] += std::reduce(lane, lane + kernels.lanes);
        kernels.fill(sums.data(), int(count), 0);
    }

private:
    std::vector<int> m_taps;
    std::vector<int> m_channels;
    ParameterView m_weight;
    ParameterView m_bias;
    Activation m_activation;
    Buffer m_biasSums;
};

class Convolution final : public Weighted
{
public:
    using Weighted::Weighted;

private:
    void gatherWeights() override
    {
        kernels.correlate({runs<const float>(out.gradients.data(), channels()),
                           runs<const float>(in.values.data(), taps()), m_positions.data(), area(),
                           m_sums.data()});
    }

    void finishWeights(float *gradient) override
    {
        moveSums(m_sums, channels().size() * taps().size(), gradient);
    }

    std::vector<int> m_positions = in.offsets({1, out.shape.height, out.shape.width});
    Buffer m_sums{channels().size() * taps().size() * kernels.lanes};
};

/// A vector of sums for each weight would not fit the cache, so here the lanes run along the inputs.
class Dense final : public Weighted
{
public:
    using Weighted::Weighted;

private:
    void gatherWeights() override
    {
        for (int lane = 0; lane < kernels.lanes; ++lane) {
            float *row = m_transposed.data() + m_images[lane];
            for (const int tap : taps())
                *row++ = in.values.data()[tap + lane];
        }
        kernels.multiply({out.gradients.data(), kernels.lanes, 1,
                          runs<const float>(m_transposed.data(), m_images), runs(m_sums.data(), m_units),
                          m_length});
    }

    void finishWeights(float *gradient) override
    {
        for (const int unit : m_units) {
            const float *sums = m_sums.data() + unit;
            gradient = std::transform(sums, sums + taps().size(), gradient, gradient, std::plus());
        }
        kernels.fill(m_sums.data(), int(m_units.size()) * m_length, 0);
    }

    int m_length = (int(taps().size()) + kernels.lanes - 1) / kernels.lanes;
    std::vector<int> m_images = multiples(kernels.lanes, m_length *kernels.lanes);
    std::vector<int> m_units = multiples(out.shape.channels, m_length *kernels.lanes);
    Buffer m_transposed{m_images.size() * m_length * kernels.lanes};
    Buffer m_sums{m_units.size() * m_length * kernels.lanes};
};

class AveragePool final : public Stage
{
public:
    using Stage::Stage;

    void forward(RandomStream * /*random*/) override { forEachRow(kernels.pool, in.values, out.values); }

    // An odd last row or column keeps its gradient of zero.
    void backward(bool /*reachesInput*/) override
    {
        forEachRow(kernels.poolBack, in.gradients, out.gradients);
    }

private:
    void forEachRow(const auto &kernel, const Buffer &large, const Buffer &small) const
    {
        for (int channel = 0; channel < out.shape.channels; ++channel) {
            for (int y = 0; y < out.shape.height; ++y) {
                kernel(large.data() + in.offset(channel, 2 * y, 0),
                       large.data() + in.offset(channel, 2 * y + 1, 0),
                       small.data() + out.offset(channel, y, 0), out.shape.width);
            }
        }
    }
};

class Dropout final : public Stage
{
public:
    Dropout(const Link &link, double rate)
        : Stage(link)
        , m_rate(rate)
        , m_mask(std::size_t(in.vectors) * kernels.lanes)
    {
    }

    void forward(RandomStream *random) override
    {
        const auto kept = float(1 / (1 - m_rate));
        for (float &factor : m_mask)
            factor = random ? float(random->uniform() >= m_rate) * kept : 1;
        std::transform(m_mask.begin(), m_mask.end(), in.values.data(), out.values.data(), std::multiplies());
    }

    void backward(bool /*reachesInput*/) override
    {
        std::transform(m_mask.begin(), m_mask.end(), out.gradients.data(), in.gradients.data(),
                       std::multiplies());
    }

private:
    double m_rate;
    std::vector<float> m_mask;
};

Activation activationOf(Kind kind)
{
    return kind == Kind::Relu         ? Activation::Relu
           : kind == Kind::Tanh       ? Activation::Tanh
           : kind == Kind::Sigmoid    ? Activation::Sigmoid
           : kind == Kind::LogSigmoid ? Activation::LogSigmoid
                                      : Activation::None;
}

class Chain final : public LaneNetwork
{
public:
    Chain(const Architecture &architecture, const Kernels &kernels,
          const std::map<std::string, ParameterView> &parameters)
        : m_lanes(kernels.lanes)
    {
        m_pixels = m_planes.emplace_back(architecture.input, m_lanes).offsets(architecture.input);
        const std::vector<ImageShape> shapes = outputShapes(architecture);
        const std::vector<NetworkLayer> &layers = architecture.layers;
        for (std::size_t index = 0; index < layers.size(); ++index) {
            const NetworkLayer &layer = layers[index];
            if (layer.kind == Kind::Flatten || activationOf(layer.kind) != Activation::None)
                continue;
            const Planes &in = m_planes.back();
            const Link link{
                kernels, in,
                m_planes.emplace_back(layer.kind == Kind::Dropout ? in.shape : shapes[index], m_lanes)};
            const Activation activation =
                index + 1 < layers.size() ? activationOf(layers[index + 1].kind) : Activation::None;
            m_stages.push_back(stageOf(layer, link, activation, parameters));
        }
    }

    StepFigures addGradients(const Examples &examples, std::span<const int> rows, std::uint64_t key) override
    {
        StepFigures figures;
        RandomStream random(key);
        for (std::size_t first = 0; first < rows.size(); first += m_lanes) {
            const std::span tile = rows.subspan(first, std::min<std::size_t>(m_lanes, rows.size() - first));
            // Spare lanes repeat an image, and get no gradient.
            forward([&](int lane) { return examples.image(tile[lane % tile.size()]).data(); }, &random);
            std::fill_n(logits().gradients.data(), logits().vectors * m_lanes, 0.0F);
            for (int lane = 0; lane < std::ssize(tile); ++lane)
                addCrossEntropy(lane, examples.labels[tile[lane]], 1 / float(rows.size()), figures);
            for (std::size_t stage = m_stages.size(); stage-- > 0;)
                m_stages[stage]->backward(stage > 0);
        }
        for (const auto &stage : m_stages)
            stage->finishBatch();
        return figures;
    }

    std::vector<float> predict(std::span<const float> images) override
    {
        const std::size_t count = images.size() / m_pixels.size();
        std::vector<float> outputs;
        for (std::size_t first = 0; first < count; first += m_lanes) {
            forward([&](int lane) { return &images[std::min(first + lane, count - 1) * m_pixels.size()]; },
                    nullptr);
            for (int lane = 0; lane < m_lanes && first + lane < count; ++lane) {
                for (int index = 0; index < logits().vectors; ++index)
                    outputs.push_back(logits().values.data()[index * m_lanes + lane]);
            }
        }
        return outputs;
    }

private:
    static std::unique_ptr<Stage> stageOf(const NetworkLayer &layer, const Link &link, Activation activation,
                                          const std::map<std::string, ParameterView> &parameters)
    {
        if (layer.kind == Kind::AveragePool)
            return std::make_unique<AveragePool>(link);
        if (layer.kind == Kind::Dropout)
            return std::make_unique<Dropout>(link, layer.rate);
        const ParameterView weight = parameters.at(layer.name + ".weight");
        const ParameterView bias = layer.hasBias ? parameters.at(layer.name + ".bias") : ParameterView();
        if (layer.kind == Kind::Dense)
            return std::make_unique<Dense>(link, link.in.shape, weight, bias, activation);
        return std::make_unique<Convolution>(link, ImageShape{layer.in, layer.kernel, layer.kernel}, weight,
                                             bias, activation);
    }

    const Planes &logits() const { return m_planes.back(); }

    void forward(const std::function<const float *(int lane)> &imageOf, RandomStream *random)
    {
        std::vector<const float *> images(m_lanes);
        for (int lane = 0; lane < m_lanes; ++lane)
            images[lane] = imageOf(lane);
        for (std::size_t pixel = 0; pixel < m_pixels.size(); ++pixel) {
            float *target = m_planes.front().values.data() + m_pixels[pixel];
#pragma GCC unroll 8
            for (const float *image : images)
                *target++ = image[pixel];
        }
        for (const auto &stage : m_stages)
            stage->forward(random);
    }

    void addCrossEntropy(int lane, int label, float weight, StepFigures &figures) const
    {
        const auto logit = [&](int index) { return logits().values.data()[index * m_lanes + lane]; };
        const auto gradient = [&](int index) -> float & {
            return logits().gradients.data()[index * m_lanes + lane];
        };
        const int classes = logits().vectors;
        int best = 0;
        for (int index = 1; index < classes; ++index)
            best = logit(index) > logit(best) ? index : best;
        float total = 0;
        for (int index = 0; index < classes; ++index)
            total += gradient(index) = std::exp(logit(index) - logit(best));
        for (int index = 0; index < classes; ++index)
            gradient(index) = (gradient(index) / total - float(index == label)) * weight;
        figures.loss += std::log(total) + logit(best) - logit(label);
        figures.correct += best == label;
    }

    int m_lanes;
    std::vector<int> m_pixels;
    std::deque<Planes> m_planes;
    std::vector<std::unique_ptr<Stage>> m_stages;
};

} // namespace

bool suitsLanes(const Architecture &architecture)
{
    // Past these the cache no longer holds the work, and LibTorch's blocking wins.
    constexpr long mostValues = 50'000;
    constexpr long mostWeights = 1'000'000;
    const std::vector<ImageShape> shapes = outputShapes(architecture);
    const auto suits = [&](int index) {
        const NetworkLayer &layer = architecture.layers[index];
        if (layer.inputs != std::vector{index - 1} || shapes[index].values() > mostValues ||
            long(layer.in) * layer.out * std::max(1, layer.kernel * layer.kernel) > mostWeights)
            return false;
        const Kind before = index > 0 ? architecture.layers[index - 1].kind : Kind::Group;
        if (activationOf(layer.kind) != Activation::None)
            return before == Kind::Convolution || before == Kind::Dense;
        if (layer.kind == Kind::Convolution)
            return layer.stride == 1 && layer.padding == 0;
        if (layer.kind == Kind::AveragePool)
            return layer.kernel == 2 && layer.stride == 2 && layer.padding == 0;
        return layer.kind == Kind::Dense || layer.kind == Kind::Flatten || layer.kind == Kind::Dropout;
    };
    return shapes.back().channels > 1 && std::ranges::all_of(multiples(int(shapes.size()), 1), suits);
}

std::unique_ptr<LaneNetwork> makeLaneNetwork(const Architecture &architecture, const Kernels &kernels,
                                             const std::map<std::string, ParameterView> &parameters)
{
    return std::make_unique<Chain>(architecture, kernels, parameters);
}

} // namespace latentlens::libtorch::lanes
