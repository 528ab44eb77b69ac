#include "core/data/common/Bytes.h"
#include "core/data/common/Refusals.h"
#include "core/data/images/Codecs.h"

#include <opencv2/core.hpp>

#include <charconv>
#include <cmath>

// OpenCV's own reader does not scale binary files by their maximum value.
namespace latentlens::data {
namespace fs = std::filesystem;
namespace {

class NetpbmReader
{
public:
    NetpbmReader(std::string_view bytes, const fs::path &file)
        : m_left(bytes.substr(2))
        , m_file(file)
        , m_variant(bytes[1] - '0')
    {
    }

    cv::Mat read()
    {
        const std::int64_t width = number();
        const std::int64_t height = number();
        checkImageSize(m_file, width, height);
        const bool bitmap = m_variant % 3 == 1;
        const std::int64_t white = bitmap ? 1 : number();
        if (white < 1 || white > 65535)
            throw damagedError(m_file, "PPM", "its maximum value is not between 1 and 65535");
        take(1);
        const int type = CV_MAKETYPE(white > 255 ? CV_16U : CV_8U, m_variant % 3 == 0 ? 3 : 1);
        if (std::ssize(m_left) < width * height / 8)
            throw cutOffError(m_file);
        cv::Mat pixels(int(height), int(width), type);
        for (int y = 0; y < pixels.rows; ++y) {
            if (white > 255)
                readRow(std::span(pixels.ptr<ushort>(y), width * pixels.channels()));
            else
                readRow(std::span(pixels.ptr(y), width * pixels.channels()));
        }
        if (white > 255)
            return scaledToUnit(pixels, int(white));
        if (white < 255) {
            // In a bitmap, 1 is black.
            for (uchar &value : std::span(pixels.data, pixels.total() * pixels.channels()))
                value = bitmap ? (value ? 0 : 255) : cv::saturate_cast<uchar>(value / double(white) * 255);
        }
        return pixels;
    }

private:
    template <typename T>
    void readRow(std::span<T> row)
    {
        if (m_variant <= 3) {
            for (T &value : row)
                value = cv::saturate_cast<T>(number(m_variant == 1 ? 1 : 18));
            return;
        }
        const std::string_view stored = take(m_variant == 4 ? (row.size() + 7) / 8 : row.size_bytes());
        if (m_variant > 4 && sizeof(T) == 1) {
            std::memcpy(row.data(), stored.data(), stored.size());
            return;
        }
        for (std::size_t x = 0; x < row.size(); ++x)
            row[x] = m_variant == 4 ? T((stored[x / 8] >> (7 - x % 8)) & 1)
                                    : integerAt<T>(stored, x * sizeof(T), std::endian::big);
    }

    std::string_view take(std::size_t length)
    {
        if (length > m_left.size())
            throw cutOffError(m_file);
        const std::string_view taken = m_left.substr(0, length);
        m_left.remove_prefix(length);
        return taken;
    }

    std::int64_t number(std::size_t mostDigits = 18)
    {
        constexpr std::string_view blanks = " \t\r\n\v\f";
        for (take(m_left.find_first_not_of(blanks)); m_left.starts_with('#');
             take(m_left.find_first_not_of(blanks)))
            take(m_left.find_first_of("\r\n"));
        const std::string_view digits = m_left.substr(0, mostDigits);
        std::int64_t value = -1;
        take(std::from_chars(digits.begin(), digits.end(), value).ptr - digits.begin());
        if (value < 0)
            throw damagedError(m_file, "PPM", "a number is missing");
        return value;
    }

    std::string_view m_left;
    const fs::path &m_file;
    int m_variant; ///< 1 to 3 are bitmap, grey and colour as text; 4 to 6 are the same in binary.
};

} // namespace

DecodedImage decodeNetpbm(std::string_view bytes, const fs::path &file)
{
    return {NetpbmReader(bytes, file).read()};
}

} // namespace latentlens::data
