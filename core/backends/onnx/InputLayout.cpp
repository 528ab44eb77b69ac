#include "core/backends/onnx/InputLayout.h"

#include "core/base/Limits.h"

#include <fmt/format.h>

#include <cmath>

namespace latentlens::onnx {
namespace {

constexpr std::int64_t largestFixedBatch = 65'536;

bool isChannelCount(std::int64_t side)
{
    return side == 1 || side == 3;
}

bool declaresChannelsLast(const Graph &graph)
{
    const Shape &sides = graph.input().shape;
    if (isChannelCount(sides[1]) || isChannelCount(sides[3]))
        return !isChannelCount(sides[1]);
    // The sides do not tell, but a convolution needs its channels moved to the front.
    for (const Node &node : graph.nodes()) {
        if (node.is({"Transpose", "Conv"}) && graph.carriesImages(node.inputs.front()))
            return node.permutation == Shape{0, 3, 1, 2};
    }
    return false;
}

void checkPort(const Port &port, const std::filesystem::path &path)
{
    const Shape &sides = port.shape;
    const char *remedy = "Export it with an input of floats, as batch x channels x height x width.";
    if (!port.isFloating() && port.type != ElementType::Uint8 && port.type != ElementType::Int8)
        throw Error(
            Error::Kind::Model, path,
            fmt::format("Its input \"{}\" takes neither floating-point numbers nor bytes.", port.name),
            remedy);
    // Three sides that start with 3 are one colour image, far more often than three grey ones.
    if (sides.size() < 2 || sides.size() > 4 || (sides.size() == 3 && (sides[0] == 3 || sides[2] == 3)))
        throw Error(Error::Kind::Model, path,
                    fmt::format("Its input \"{}\" is {}, which is not a batch of images.", port.name,
                                describe(sides)),
                    remedy);
    if (sides[0] > largestFixedBatch ||
        (sides.size() > 2 && *std::max_element(sides.begin() + 1, sides.end()) > limits::modelInputSide))
        throw Error(Error::Kind::Limit, path,
                    fmt::format("Its input is {}; the limits are {} images a batch and {} pixels a side.",
                                describe(sides), largestFixedBatch, limits::modelInputSide),
                    "Export it with a smaller input.");
}

} // namespace

InputLayout::InputLayout(const OnnxFile &file)
    : m_path(file.path())
    , m_port(file.graph().input())
{
    Shape &sides = m_port.shape;
    if (sides.empty())
        sides.resize(4);
    checkPort(m_port, m_path);
    if (sides.size() == 2) {
        m_order = Order::Flat;
    } else if (sides.size() == 3) {
        m_order = Order::Grey;
        m_image = {1, int(sides[1]), int(sides[2])};
    } else if (!file.graph().input().shape.empty() && declaresChannelsLast(file.graph())) {
        m_order = Order::ChannelsLast;
        m_image = {int(sides[3]), int(sides[1]), int(sides[2])};
    } else {
        m_image = {int(sides[1]), int(sides[2]), int(sides[3])};
    }
}

void InputLayout::checkFit(const ImageShape &shape) const
{
    const auto fits = [](std::int64_t wanted, std::int64_t given) {
        return given > 0 && (wanted == 0 || wanted == given);
    };
    if (fits(m_image.channels, shape.channels) && fits(m_image.height, shape.height) &&
        fits(m_image.width, shape.width) && (m_order != Order::Flat || fits(m_port.shape[1], shape.values())))
        return;
    const std::string wanted = m_order == Order::Flat
                                   ? "rows of " + describe({m_port.shape[1]}) + " values"
                                   : describe({m_image.channels, m_image.height, m_image.width});
    throw Error(Error::Kind::Model, m_path,
                fmt::format("The model does not fit images of {} (channels x height x width): it takes {}.",
                            describe({shape.channels, shape.height, shape.width}), wanted),
                "Give the size that it was trained on, with --size WxH.");
}

std::vector<Tensor> InputLayout::run(const Session &session, const ImageShape &shape,
                                     std::span<const float> images, int batch) const
{
    const auto size = std::size_t(batch * shape.values());
    const bool interleaves = hasChannelsLast() && shape.channels > 1;
    if (images.size() == size && !interleaves && !takesBytes())
        return session.run(images, tensorShape(shape, batch));

    std::vector<float> input(size);
    const auto channels = std::size_t(interleaves ? shape.channels : 1);
    const std::size_t pixels = std::size_t(shape.values()) / channels;
    for (std::size_t plane = 0; plane < images.size() / pixels; ++plane) {
        const float *from = images.data() + plane * pixels;
        float *to = input.data() + plane / channels * channels * pixels + plane % channels;
        for (std::size_t pixel = 0; pixel < pixels; ++pixel)
            to[pixel * channels] = from[pixel];
    }
    if (takesBytes())
        toBytes(input);
    return session.run(input, tensorShape(shape, batch));
}

Shape InputLayout::tensorShape(const ImageShape &shape, int batch) const
{
    switch (m_order) {
    case Order::ChannelsLast:
        return {batch, shape.height, shape.width, shape.channels};
    case Order::Grey:
        return {batch, shape.height, shape.width};
    case Order::Flat:
        return {batch, shape.values()};
    default:
        return {batch, shape.channels, shape.height, shape.width};
    }
}

void InputLayout::toBytes(std::span<float> pixels) const
{
    for (float &pixel : pixels) {
        pixel = std::round(pixel * 255);
        if (!(pixel >= 0 && pixel <= 255))
            throw Error(
                Error::Kind::Model, m_path,
                "The model takes the images' own bytes, but the preprocessing moves them out of range.",
                "Give it no scale, mean or deviation.");
        if (m_port.type == ElementType::Int8)
            pixel -= 128;
    }
}

} // namespace latentlens::onnx
