#include "core/data/common/Bytes.h"
#include "core/data/common/Refusals.h"
#include "core/data/images/Codecs.h"

#include <opencv2/core.hpp>
#include <turbojpeg.h>

#include <memory>

namespace latentlens::data {
namespace fs = std::filesystem;
namespace {

constexpr char startOfScan = '\xda';

/// What the segments before the first scan tell.
struct Segments
{
    int orientation = 0;
    std::size_t scan = std::string_view::npos;
};

Segments readSegments(std::string_view bytes)
{
    using namespace std::string_view_literals;
    Segments segments;
    for (std::size_t at = bytes.find('\xff', 2); at < bytes.size() - 1; at = bytes.find('\xff', at)) {
        const char marker = bytes[at + 1];
        if (marker == '\xff' || marker == 0) {
            ++at;
            continue;
        }
        if (marker == startOfScan) {
            segments.scan = at;
            break;
        }
        const std::size_t length = integerAt<std::uint16_t>(bytes, at + 2, std::endian::big);
        if (marker == '\xe1' && segments.orientation == 0 && length > 2 && hasAt(bytes, at + 4, "Exif\0\0"sv))
            segments.orientation = exifOrientation(bytes.substr(at + 4, length - 2));
        at += 2 + length;
    }
    return segments;
}

class Decompressor
{
public:
    explicit Decompressor(const fs::path &file)
        : m_file(file)
        , m_handle(tj3Init(TJINIT_DECOMPRESS), tj3Destroy)
    {
        if (!m_handle)
            throw std::bad_alloc();
        // A small file with thousands of progressive scans would take minutes.
        tj3Set(handle(), TJPARAM_SCANLIMIT, 500);
    }

    tjhandle handle() const { return m_handle.get(); }
    int get(int parameter) const { return tj3Get(handle(), parameter); }

    /// libjpeg only warns where it fills lost pixels with grey. Stray bytes and odd versions lose nothing.
    void check(int status) const
    {
        if (status == 0)
            return;
        const std::string_view message = tj3GetErrorStr(handle());
        const bool harmless = message.contains("extraneous bytes") || message.contains("JFIF revision") ||
                              message.contains("Invalid SOS parameters") || message.contains("Adobe color") ||
                              message.contains("ICC");
        if (tj3GetErrorCode(handle()) == TJERR_WARNING && harmless)
            return;
        if (message.contains("Premature end") || message.contains("premature end"))
            throw cutOffError(m_file);
        throw damagedError(m_file, "JPEG", message);
    }

private:
    const fs::path &m_file;
    std::unique_ptr<void, void (*)(tjhandle)> m_handle;
};

} // namespace

DecodedImage decodeJpeg(std::string_view bytes, const fs::path &file)
{
    const Segments segments = readSegments(bytes);
    const auto *data = reinterpret_cast<const unsigned char *>(bytes.data());
    const Decompressor jpeg(file);
    jpeg.check(tj3DecompressHeader(jpeg.handle(), data, bytes.size()));
    checkImageSize(file, jpeg.get(TJPARAM_JPEGWIDTH), jpeg.get(TJPARAM_JPEGHEIGHT));
    // libjpeg keeps only its first warning, so a harmless one would hide a missing end.
    if (bytes.find("\xff\xd9", segments.scan) == std::string_view::npos)
        throw cutOffError(file);

    const int space = jpeg.get(TJPARAM_COLORSPACE);
    const int format = space == TJCS_GRAY                         ? TJPF_GRAY
                       : space == TJCS_CMYK || space == TJCS_YCCK ? TJPF_CMYK
                                                                  : TJPF_RGB;
    const int bits = jpeg.get(TJPARAM_PRECISION);
    if (bits < 8 || (bits > 8 && format == TJPF_CMYK))
        throw inputError(file, "This kind of JPEG is not read.", "Save it as an ordinary JPEG or as PNG.");
    cv::Mat pixels(jpeg.get(TJPARAM_JPEGHEIGHT), jpeg.get(TJPARAM_JPEGWIDTH),
                   CV_MAKETYPE(bits == 8 ? CV_8U : CV_16U, tjPixelSize[format]));
    jpeg.check(bits == 8 ? tj3Decompress8(jpeg.handle(), data, bytes.size(), pixels.data, 0, format)
               : bits <= 12
                   ? tj3Decompress12(jpeg.handle(), data, bytes.size(), pixels.ptr<short>(), 0, format)
                   : tj3Decompress16(jpeg.handle(), data, bytes.size(), pixels.ptr<ushort>(), 0, format));
    if (bits > 8)
        pixels = scaledToUnit(pixels, (1 << bits) - 1);
    // JPEG files hold their inks inverted, as Photoshop writes them.
    return {format == TJPF_CMYK ? cmykToRgb(~pixels) : pixels, std::max(segments.orientation, 1)};
}

} // namespace latentlens::data
