#include "core/data/common/Bytes.h"
#include "core/data/common/Refusals.h"
#include "core/data/images/Codecs.h"

#include <png.h>

#include <csetjmp>

namespace latentlens::data {
namespace fs = std::filesystem;
namespace {

class PngReader
{
public:
    PngReader(std::string_view bytes, const fs::path &file)
        : m_left(bytes)
        , m_file(file)
        , m_png(
              png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, png_const_charp) {}))
        , m_info(png_create_info_struct(m_png))
    {
        if (!m_info)
            throw std::bad_alloc();
        png_set_read_fn(m_png, this, feed);
        png_set_user_limits(m_png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    }
    PngReader(const PngReader &) = delete;
    PngReader &operator=(const PngReader &) = delete;
    ~PngReader() { png_destroy_read_struct(&m_png, &m_info, nullptr); }

    DecodedImage read()
    {
        guarded([&] { png_read_info(m_png, m_info); });
        const std::int64_t width = png_get_image_width(m_png, m_info);
        const std::int64_t height = png_get_image_height(m_png, m_info);
        checkImageSize(m_file, width, height);
        int passes = 1;
        guarded([&] {
            png_set_expand(m_png);
            png_set_strip_alpha(m_png);
            if (std::endian::native == std::endian::little)
                png_set_swap(m_png);
            passes = png_set_interlace_handling(m_png);
            png_read_update_info(m_png, m_info);
        });
        const bool deep = png_get_bit_depth(m_png, m_info) == 16;
        cv::Mat pixels(int(height), int(width),
                       CV_MAKETYPE(deep ? CV_16U : CV_8U, png_get_channels(m_png, m_info)));
        guarded([&] {
            for (std::int64_t row = 0; row < passes * height; ++row)
                png_read_row(m_png, pixels.ptr(int(row % height)), nullptr);
            png_read_end(m_png, m_info);
        });
        return {deep ? scaledToUnit(pixels, 65535) : pixels, orientation()};
    }

private:
    /// libpng reports an error by a long jump, so the step must own nothing that has a destructor.
    template <typename Step>
    void guarded(const Step &step)
    {
        if (setjmp(png_jmpbuf(m_png)) != 0)
            throw m_cutOff ? cutOffError(m_file) : damagedError(m_file, "PNG", m_failure);
        step();
    }

    int orientation() const
    {
        png_uint_32 size = 0;
        png_bytep exif = nullptr;
        png_get_eXIf_1(m_png, m_info, &size, &exif);
        return exif ? exifOrientation({reinterpret_cast<const char *>(exif), size}) : 1;
    }

    static void fail(png_structp png, png_const_charp message)
    {
        static_cast<PngReader *>(png_get_error_ptr(png))->m_failure = message;
        png_longjmp(png, 1);
    }

    static void feed(png_structp png, png_bytep buffer, std::size_t size)
    {
        auto &reader = *static_cast<PngReader *>(png_get_io_ptr(png));
        reader.m_cutOff = size > reader.m_left.size();
        if (reader.m_cutOff)
            png_longjmp(png, 1);
        reader.m_left.remove_prefix(reader.m_left.copy(reinterpret_cast<char *>(buffer), size));
    }

    std::string_view m_left;
    const fs::path &m_file;
    std::string m_failure;
    bool m_cutOff = false;
    png_structp m_png;
    png_infop m_info;
};

} // namespace

DecodedImage decodePng(std::string_view bytes, const fs::path &file)
{
    return PngReader(bytes, file).read();
}

} // namespace latentlens::data
