#pragma once

#include "core/backends/onnx/Session.h"

namespace latentlens::onnx {

/// How our batches of channels x height x width become the model's input.
class InputLayout
{
public:
    explicit InputLayout(const OnnxFile &file);

    /// As far as the model fixes it.
    const ImageShape &image() const { return m_image; }
    /// 0 if any batch size will do.
    int fixedBatch() const { return int(m_port.shape.front()); }
    bool takesBytes() const { return m_port.type == ElementType::Uint8 || m_port.type == ElementType::Int8; }
    bool hasChannelsLast() const { return m_order == Order::ChannelsLast; }

    /// Refuses a shape that contradicts what the model declares.
    void checkFit(const ImageShape &shape) const;

    /// Runs a batch of this size, filled up with zeros where there are fewer images.
    std::vector<Tensor> run(const Session &session, const ImageShape &shape, std::span<const float> images,
                            int batch) const;

private:
    enum class Order { ChannelsFirst, ChannelsLast, Grey, Flat };

    Shape tensorShape(const ImageShape &shape, int batch) const;
    void toBytes(std::span<float> pixels) const;

    std::filesystem::path m_path;
    Port m_port;
    Order m_order = Order::ChannelsFirst;
    ImageShape m_image;
};

} // namespace latentlens::onnx
