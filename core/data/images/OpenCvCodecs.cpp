#include "core/data/common/Bytes.h"
#include "core/data/common/Refusals.h"
#include "core/data/images/Codecs.h"

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>

// The formats that OpenCV decodes as Pillow does. It has no call that reads a header alone.
namespace latentlens::data {
namespace fs = std::filesystem;
namespace {

template <typename T>
std::int64_t field(std::string_view bytes, std::size_t offset)
{
    return integerAt<T>(bytes, offset, std::endian::little);
}

cv::Mat decodeWithOpenCv(std::string_view bytes, const fs::path &file, std::string_view format)
{
    [[maybe_unused]] static const auto before =
        cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
    cv::Mat pixels;
    try {
        pixels =
            cv::imdecode(cv::_InputArray(reinterpret_cast<const uchar *>(bytes.data()), int(bytes.size())),
                         cv::IMREAD_ANYCOLOR | cv::IMREAD_IGNORE_ORIENTATION);
    } catch (const cv::Exception &) {
        pixels.release();
    }
    if (pixels.empty())
        throw damagedError(file, format, "it is cut off or cannot be decoded");
    return pixels.channels() == 1 ? pixels : convertColour(withoutAlpha(pixels), cv::COLOR_BGR2RGB, 3);
}

cv::Size webpSize(std::string_view bytes)
{
    if (hasAt(bytes, 12, "VP8X"))
        return {int(field<std::uint32_t>(bytes, 23) >> 8) + 1, int(field<std::uint32_t>(bytes, 26) >> 8) + 1};
    if (hasAt(bytes, 12, "VP8L")) {
        const std::int64_t bits = field<std::uint32_t>(bytes, 21);
        return {int(bits & 0x3fff) + 1, int((bits >> 14) & 0x3fff) + 1};
    }
    return {int(field<std::uint16_t>(bytes, 26) & 0x3fff), int(field<std::uint16_t>(bytes, 28) & 0x3fff)};
}

int webpOrientation(std::string_view bytes)
{
    for (std::size_t at = 12; at + 8 <= bytes.size();) {
        const auto length = std::size_t(field<std::uint32_t>(bytes, at + 4));
        if (hasAt(bytes, at, "EXIF"))
            return exifOrientation(bytes.substr(at + 8, length));
        at += 8 + length + length % 2;
    }
    return 1;
}

} // namespace

DecodedImage decodeBmp(std::string_view bytes, const fs::path &file)
{
    if (bytes.size() < 26)
        throw cutOffError(file);
    constexpr int oldestHeaderSize = 12;
    // A negative height means that the rows run from the top.
    if (field<std::uint32_t>(bytes, 14) == oldestHeaderSize)
        checkImageSize(file, field<std::uint16_t>(bytes, 18), field<std::uint16_t>(bytes, 20));
    else
        checkImageSize(file, field<std::int32_t>(bytes, 18), std::abs(field<std::int32_t>(bytes, 22)));
    return {decodeWithOpenCv(bytes, file, "BMP")};
}

DecodedImage decodeWebp(std::string_view bytes, const fs::path &file)
{
    if (std::ssize(bytes) < 8 + field<std::uint32_t>(bytes, 4))
        throw cutOffError(file);
    const cv::Size size = webpSize(bytes);
    checkImageSize(file, size.width, size.height);
    return {decodeWithOpenCv(bytes, file, "WebP"), webpOrientation(bytes)};
}

} // namespace latentlens::data
