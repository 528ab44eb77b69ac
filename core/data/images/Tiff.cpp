#include "core/data/common/Refusals.h"
#include "core/data/images/Codecs.h"

#include <fmt/format.h>
#include <opencv2/core.hpp>
#include <tiffio.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <regex>

// OpenCV's own reader mixes alpha into the colours.
namespace latentlens::data {
namespace fs = std::filesystem;
namespace {

class TiffReader
{
public:
    TiffReader(std::string_view bytes, const fs::path &file)
        : m_bytes(bytes)
        , m_file(file)
        , m_tiff(open(), TIFFClose)
    {
        check(m_tiff != nullptr);
    }

    /// As Pillow finds it: in its own tag, or else in the XMP packet.
    int orientation() const
    {
        std::uint16_t value = 1;
        std::uint32_t length = 0;
        const char *packet = nullptr;
        if (!TIFFGetField(tiff(), TIFFTAG_ORIENTATION, &value) &&
            TIFFGetField(tiff(), TIFFTAG_XMLPACKET, &length, &packet)) {
            static const std::regex pattern(R"(tiff:Orientation(="|>)([0-9]))");
            if (std::cmatch match; std::regex_search(packet, packet + length, match, pattern))
                value = std::uint16_t(*match[2].first - '0');
        }
        return value >= 1 && value <= 8 ? value : 1;
    }

    cv::Mat storedPixels()
    {
        const std::int64_t width = tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
        const std::int64_t height = tag<std::uint32_t>(TIFFTAG_IMAGELENGTH);
        checkImageSize(m_file, width, height);
        m_size = {int(width), int(height)};
        if (TIFFIsTiled(tiff()))
            checkImageSize(m_file, tag<std::uint32_t>(TIFFTAG_TILEWIDTH),
                           tag<std::uint32_t>(TIFFTAG_TILELENGTH));
        const int bits = tag(TIFFTAG_BITSPERSAMPLE);
        const int format = tag(TIFFTAG_SAMPLEFORMAT);
        const int space = tag(TIFFTAG_PHOTOMETRIC);
        const int samples = tag(TIFFTAG_SAMPLESPERPIXEL);
        const bool real = format == SAMPLEFORMAT_IEEEFP && bits == 32;
        const bool grey = space == PHOTOMETRIC_MINISBLACK || space == PHOTOMETRIC_MINISWHITE;
        if ((!real && (format != SAMPLEFORMAT_UINT || bits > 16)) || samples > (grey ? 2 : 5))
            throw inputError(
                m_file,
                fmt::format("A TIFF with {} channels of this {}-bit type is not read.", samples, bits),
                "Save it as grey or RGB, with unsigned 8 or 16 bits, or floats in 0..1.");
        if (space == PHOTOMETRIC_SEPARATED && bits == 8 && samples >= 4)
            return cmykToRgb(storedSamples(CV_8U, samples));
        if ((!real && bits != 8 && bits != 16) || !(grey || (space == PHOTOMETRIC_RGB && samples >= 3)))
            return convertedByLibrary();

        cv::Mat pixels = withoutAlpha(storedSamples(real ? CV_32F : bits == 16 ? CV_16U : CV_8U, samples));
        if (bits == 16)
            pixels = scaledToUnit(pixels, 65535);
        if (real && !cv::checkRange(pixels, true, nullptr, -0.001, 1.001))
            throw inputError(m_file, "Its floating-point pixels are not all in 0..1.",
                             "Scale them to 0..1, or save the image with 8 or 16 bits.");
        if (space == PHOTOMETRIC_MINISWHITE)
            pixels = (bits == 8 ? 255 : 1) - pixels;
        return pixels;
    }

private:
    TIFF *tiff() const { return m_tiff.get(); }

    template <typename T = std::uint16_t>
    T tag(std::uint32_t name) const
    {
        T value = 0;
        TIFFGetFieldDefaulted(tiff(), name, &value);
        return value;
    }

    cv::Mat storedSamples(int depth, int samples)
    {
        if (tag(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG)
            return storedPlane(CV_MAKETYPE(depth, samples), 0);
        std::vector<cv::Mat> planes(samples);
        for (int plane = 0; plane < samples; ++plane)
            planes[plane] = storedPlane(depth, std::uint16_t(plane));
        cv::Mat merged;
        cv::merge(planes, merged);
        return merged;
    }

    /// A strip is read as a tile that is as wide as the image.
    cv::Mat storedPlane(int type, std::uint16_t plane)
    {
        const bool tiled = TIFFIsTiled(tiff()) != 0;
        const auto stripRows =
            std::clamp<std::uint32_t>(tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), 1, m_size.height);
        cv::Mat block(int(tiled ? tag<std::uint32_t>(TIFFTAG_TILELENGTH) : stripRows),
                      tiled ? int(tag<std::uint32_t>(TIFFTAG_TILEWIDTH)) : m_size.width, type);
        const auto capacity = tmsize_t(block.total() * block.elemSize());
        cv::Mat pixels(m_size, type);
        for (int y = 0; y < m_size.height; y += block.rows) {
            for (int x = 0; x < m_size.width; x += block.cols) {
                const cv::Rect place = cv::Rect({x, y}, block.size()) & cv::Rect({}, m_size);
                const tmsize_t count =
                    tiled ? TIFFReadEncodedTile(tiff(), TIFFComputeTile(tiff(), x, y, 0, plane), block.data,
                                                capacity)
                          : TIFFReadEncodedStrip(tiff(), TIFFComputeStrip(tiff(), y, plane), block.data,
                                                 capacity);
                check(count >= tmsize_t(place.height * block.step[0]));
                block(cv::Rect({}, place.size())).copyTo(pixels(place));
            }
        }
        return pixels;
    }

    /// Palettes, bitmaps and YCbCr. Asking for the stored orientation keeps libtiff from turning the image.
    cv::Mat convertedByLibrary()
    {
        static_assert(std::endian::native == std::endian::little, "libtiff packs red into the lowest byte.");
        cv::Mat rgba(m_size, CV_8UC4);
        check(TIFFReadRGBAImageOriented(tiff(), m_size.width, m_size.height, rgba.ptr<std::uint32_t>(),
                                        std::clamp<int>(tag(TIFFTAG_ORIENTATION), 1, 8), 1));
        return withoutAlpha(rgba);
    }

    void check(bool succeeded) const
    {
        if (!succeeded)
            throw m_failure.empty() || m_failure.starts_with("Read error")
                ? cutOffError(m_file)
                : damagedError(m_file, "TIFF", m_failure);
    }

    static TiffReader &self(thandle_t handle) { return *static_cast<TiffReader *>(handle); }

    static int keepError(TIFF * /*tiff*/, void *reader, const char * /*module*/, const char *format,
                         va_list values)
    {
        std::array<char, 200> message{};
        std::vsnprintf(message.data(), message.size(), format, values);
        self(reader).m_failure = message.data();
        return 1;
    }

    static tmsize_t feed(thandle_t handle, void *buffer, tmsize_t size)
    {
        TiffReader &reader = self(handle);
        const std::size_t count = reader.m_bytes.copy(static_cast<char *>(buffer), std::size_t(size),
                                                      std::min(reader.m_position, reader.m_bytes.size()));
        reader.m_position += count;
        return tmsize_t(count);
    }

    static toff_t seek(thandle_t handle, toff_t offset, int from)
    {
        TiffReader &reader = self(handle);
        reader.m_position = offset + (from == SEEK_CUR   ? reader.m_position
                                      : from == SEEK_END ? reader.m_bytes.size()
                                                         : 0);
        return reader.m_position;
    }

    TIFF *open()
    {
        const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions *)> options(TIFFOpenOptionsAlloc(),
                                                                                    TIFFOpenOptionsFree);
        TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), tmsize_t(1) << 30);
        TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keepError, this);
        TIFFOpenOptionsSetWarningHandlerExtR(
            options.get(), [](TIFF *, void *, const char *, const char *, va_list) { return 1; }, nullptr);
        return TIFFClientOpenExt(
            "image", "rm", this, feed, [](thandle_t, void *, tmsize_t) { return tmsize_t(0); }, seek,
            [](thandle_t) { return 0; }, [](thandle_t handle) { return toff_t(self(handle).m_bytes.size()); },
            nullptr, nullptr, options.get());
    }

    std::string_view m_bytes;
    std::size_t m_position = 0;
    const fs::path &m_file;
    std::string m_failure;
    cv::Size m_size;
    std::unique_ptr<TIFF, void (*)(TIFF *)> m_tiff;
};

} // namespace

DecodedImage decodeTiff(std::string_view bytes, const fs::path &file)
{
    TiffReader reader(bytes, file);
    return {upright(reader.storedPixels(), reader.orientation())};
}

bool isTurnedTiff(std::string_view bytes)
{
    if (!bytes.starts_with("II") && !bytes.starts_with("MM"))
        return false;
    try {
        return TiffReader(bytes, {}).orientation() != 1;
    } catch (const Error &) {
        return false;
    }
}

} // namespace latentlens::data
