#include "core/data/arrays/ArrayImages.h"

#include "core/base/Hash.h"
#include "core/data/common/Labels.h"
#include "core/data/common/Refusals.h"

#include <fmt/format.h>
#include <opencv2/core.hpp>

#include <algorithm>
#include <cmath>

namespace latentlens::data {
namespace fs = std::filesystem;
namespace {

using Order = ImageLayout::Order;

struct PixelScale
{
    float white = 255;
    bool eightBit = true;
};

struct ValueRange
{
    float least = INFINITY;
    float most = -INFINITY;
    bool whole = true;
};

void forEachPiece(const ImageLayout &layout, std::span<const ByteRange> parts, std::string_view stage,
                  Progress &progress, const std::function<void(std::span<const std::byte>)> &use)
{
    // Whole records, so that none is read twice.
    std::vector<std::byte> buffer(layout.recordBytes() *
                                  std::max<std::uint64_t>(1, (1 << 18) / layout.recordBytes()));
    for (const ByteRange &part : parts) {
        for (std::uint64_t at = 0; at < part.size; at += buffer.size()) {
            progress.step(stage, std::int64_t(at), std::int64_t(part.size));
            const auto piece = std::span(buffer).first(std::min(buffer.size(), part.size - at));
            part.read(at, piece);
            use(piece);
        }
    }
}

ValueRange finiteRange(const ImageLayout &layout, std::span<const ByteRange> parts, Progress &progress)
{
    const ElementType type = layout.type;
    ValueRange range;
    std::vector<float> values;
    forEachPiece(layout, parts, "Checking pixel values", progress, [&](std::span<const std::byte> piece) {
        values.resize(piece.size() / type.size);
        convertElements(type, piece.data(), std::span(values));
        for (const float value : values) {
            if (!std::isfinite(value))
                continue;
            range.least = std::min(range.least, value);
            range.most = std::max(range.most, value);
            range.whole = range.whole && value == std::floor(value);
        }
    });
    return range;
}

PixelScale findScale(const ImageLayout &layout, std::span<const ByteRange> parts, DatasetInfo &info,
                     Progress &progress)
{
    const ElementType type = layout.type;
    if (type.isByte())
        return {};
    const auto [least, most, whole] = finiteRange(layout, parts, progress);
    // Rounding in an earlier step leaves values just outside their range.
    constexpr float slack = 1.001F;
    // A whole set in 0..255 with nothing brighter than this is more likely on some other scale.
    constexpr float dimmestWhite = 32;
    PixelScale scale{0, whole};
    if (most <= slack)
        scale.white = 1;
    else if (most >= dimmestWhite && most <= 255 * slack)
        scale.white = 255;
    else if (most > 255 && type.kind == ElementType::Kind::Unsigned && type.size == 2)
        scale = {65535, false};
    if (scale.white == 0 || least < (1 - slack) * scale.white)
        throw inputError(
            info.path,
            fmt::format("Its pixel values run from {:g} to {:g}, which is neither 0..1 nor 0..255; "
                        "the images may be normalised already.",
                        least, most),
            "Save them as uint8, or in 0..1, and give the normalisation with --mean and --std.");
    info.findings.push_back({Finding::Severity::Note, "pixel-range",
                             fmt::format("The pixel values reach {:g}, so they are read as 0..{:g}.",
                                         std::max(most, 0.0F), scale.white)});
    return scale;
}

/// Grey or RGB, from one record's elements in the layout's order.
cv::Mat arranged(const cv::Mat &elements, const ImageLayout &layout)
{
    const auto [channels, height, width] = layout.shape;
    if (layout.order == Order::Interleaved) {
        cv::Mat stored = elements.reshape(channels, height);
        if (channels != 4)
            return stored;
        cv::Mat colour(height, width, CV_MAKETYPE(elements.depth(), 3));
        constexpr std::array fromTo = {0, 0, 1, 1, 2, 2};
        cv::mixChannels(&stored, 1, &colour, 1, fromTo.data(), 3);
        return colour;
    }
    const int rows = layout.order == Order::Planar ? height : width;
    const cv::Mat stacked = elements.reshape(1, channels * rows);
    std::array<cv::Mat, 3> planes;
    const int kept = std::min(channels, 3);
    for (int channel = 0; channel < kept; ++channel)
        planes[channel] = stacked.rowRange(channel * rows, (channel + 1) * rows);
    cv::Mat merged;
    cv::merge(planes.data(), kept, merged);
    return layout.order == Order::Planar ? merged : cv::Mat(merged.t());
}

class ArrayImages : public LabelledSet<ImageDataset>
{
public:
    ArrayImages(DatasetInfo info, std::vector<int> labels, const ImageLayout &layout,
                std::vector<ByteRange> parts, PixelScale scale)
        : LabelledSet(std::move(info), std::move(labels))
        , m_layout(layout)
        , m_parts(std::move(parts))
        , m_scale(scale)
    {
    }

    std::string key(std::int64_t sample) const override { return std::to_string(sample); }

    DecodedImage image(std::int64_t sample) const override
    {
        const ImageShape &shape = m_layout.shape;
        if (!m_layout.type.isByte())
            return {arranged(scaledElements(sample), m_layout)};
        cv::Mat bytes(shape.height, shape.width * shape.channels, CV_8U);
        readPixels(sample, {reinterpret_cast<std::byte *>(bytes.data), bytes.total()});
        return {arranged(bytes, m_layout)};
    }

    std::string contentHash(Progress &progress) const override
    {
        Hasher hasher;
        const ImageShape &shape = m_layout.shape;
        hasher.addField(fmt::format("array images {} {} {} {} {} {}", m_layout.type.descr(), shape.channels,
                                    shape.height, shape.width, int(m_layout.order), m_layout.leadingBytes));
        hashLabels(hasher, info(), labels());
        forEachPiece(m_layout, m_parts, "Hashing", progress,
                     [&](std::span<const std::byte> piece) { hasher.add(piece); });
        return hasher.finishHex();
    }

private:
    void readPixels(std::int64_t sample, std::span<std::byte> pixels) const
    {
        std::uint64_t offset = std::uint64_t(sample) * m_layout.recordBytes();
        for (const ByteRange &part : m_parts) {
            if (offset < part.size) {
                part.read(offset + m_layout.leadingBytes, pixels);
                return;
            }
            offset -= part.size;
        }
        throw std::out_of_range("The set has no such sample.");
    }

    cv::Mat scaledElements(std::int64_t sample) const
    {
        cv::Mat elements(1, int(m_layout.shape.values()), CV_32F);
        std::vector<std::byte> stored(elements.total() * m_layout.type.size);
        readPixels(sample, stored);
        const std::span values(elements.ptr<float>(), elements.total());
        convertElements(m_layout.type, stored.data(), values);
        for (float &value : values) {
            if (!std::isfinite(value))
                throw inputError(info().path, fmt::format("Image {} holds NaN or infinite values.", sample),
                                 "Check the step that wrote it.");
            value = std::clamp(value / m_scale.white, 0.0F, 1.0F);
        }
        if (m_scale.eightBit)
            elements.convertTo(elements, CV_8U, 255);
        return elements;
    }

    ImageLayout m_layout;
    std::vector<ByteRange> m_parts;
    PixelScale m_scale;
};

bool isChannelCount(std::int64_t side)
{
    return side == 1 || side == 3 || side == 4;
}

ImageLayout checkedLayout(const ArrayHeader &header, const fs::path &file, std::int64_t channels,
                          int heightAxis, Order order)
{
    const std::int64_t height = header.shape[heightAxis];
    const std::int64_t width = header.shape[heightAxis + 1];
    checkImageSize(file, width, height);
    return {
        header.type, {int(channels), int(height), int(width)}, channels == 1 ? Order::Interleaved : order};
}

} // namespace

ImageLayout layoutOf(const ArrayHeader &header, const fs::path &file)
{
    const std::vector<std::int64_t> &shape = header.shape;
    if (header.rank() == 3 && shape[2] == 3 && shape[1] > 4)
        throw inputError(file, fmt::format("Its shape {} is that of one colour image.", header.shapeText()),
                         "Stack the images, so that the first axis counts them.");
    if (header.rank() == 3)
        return checkedLayout(header, file, 1, 1, Order::Interleaved);
    const bool first = header.rank() == 4 && isChannelCount(shape[1]);
    const bool last = header.rank() == 4 && isChannelCount(shape[3]);
    if (first == last)
        throw inputError(
            file,
            fmt::format(first ? fmt::runtime("In its shape {} the channels could come first or last.")
                              : fmt::runtime("Its shape {} is neither that of images nor of vectors."),
                        header.shapeText()),
            "Save images as (N, H, W), or as (N, H, W, C) or (N, C, H, W) with 1, 3 or 4 channels, "
            "and vectors as (N, D).");
    return first ? checkedLayout(header, file, shape[1], 2, Order::Planar)
                 : checkedLayout(header, file, shape[3], 1, Order::Interleaved);
}

std::shared_ptr<const Dataset> makeArrayImages(DatasetInfo info, std::vector<int> labels,
                                               const ImageLayout &layout, std::vector<ByteRange> parts,
                                               Progress &progress)
{
    info.imageShape = {std::min(layout.shape.channels, 3), layout.shape.height, layout.shape.width};
    for (ByteRange &part : parts)
        part = steadied(part, layout.recordBytes(), info.path);
    const PixelScale scale = findScale(layout, parts, info, progress);
    return std::make_shared<ArrayImages>(std::move(info), std::move(labels), layout, std::move(parts), scale);
}

} // namespace latentlens::data
