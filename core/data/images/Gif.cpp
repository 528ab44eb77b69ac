#include "core/data/common/Refusals.h"
#include "core/data/images/Codecs.h"

#include <gif_lib.h>

#include <memory>

// OpenCV's own reader paints transparent pixels over, where Pillow keeps their colour.
namespace latentlens::data {
namespace fs = std::filesystem;
namespace {

class GifReader
{
public:
    GifReader(std::string_view bytes, const fs::path &file)
        : m_left(bytes)
        , m_file(file)
        , m_gif(DGifOpen(this, feed, nullptr), [](GifFileType *gif) { DGifCloseFile(gif, nullptr); })
    {
        check(m_gif ? GIF_OK : GIF_ERROR);
    }

    cv::Mat readFirstFrame()
    {
        const int transparent = skipToFrame();
        const GifImageDesc &frame = m_gif->Image;
        checkImageSize(m_file, frame.Width, frame.Height);
        const cv::Size size(std::max(m_gif->SWidth, frame.Left + frame.Width),
                            std::max(m_gif->SHeight, frame.Top + frame.Height));
        checkImageSize(m_file, size.width, size.height);
        cv::Mat indices(size, CV_8U, cv::Scalar(std::max(transparent, 0)));
        const auto readRows = [&](int first, int step) {
            for (int y = first; y < frame.Height; y += step)
                check(DGifGetLine(m_gif.get(), indices.ptr(frame.Top + y) + frame.Left, frame.Width));
        };
        readRows(0, frame.Interlace ? 8 : 1);
        for (int step = 8; frame.Interlace && step > 1; step /= 2)
            readRows(step / 2, step);
        return coloured(indices, frame.ColorMap ? frame.ColorMap : m_gif->SColorMap);
    }

private:
    /// Returns the frame's transparent index, or -1.
    int skipToFrame()
    {
        GraphicsControlBlock control{.TransparentColor = NO_TRANSPARENT_COLOR};
        GifRecordType record = UNDEFINED_RECORD_TYPE;
        for (check(DGifGetRecordType(m_gif.get(), &record)); record == EXTENSION_RECORD_TYPE;
             check(DGifGetRecordType(m_gif.get(), &record))) {
            int code = 0;
            GifByteType *block = nullptr;
            check(DGifGetExtension(m_gif.get(), &code, &block));
            if (block && code == GRAPHICS_EXT_FUNC_CODE)
                DGifExtensionToGCB(block[0], block + 1, &control);
            while (block)
                check(DGifGetExtensionNext(m_gif.get(), &block));
        }
        check(record == IMAGE_DESC_RECORD_TYPE ? DGifGetImageDesc(m_gif.get()) : GIF_ERROR);
        return control.TransparentColor;
    }

    static cv::Mat coloured(const cv::Mat &indices, const ColorMapObject *palette)
    {
        if (!palette)
            return indices;
        cv::Mat rgb(indices.size(), CV_8UC3);
        for (std::size_t at = 0; at < indices.total(); ++at) {
            const int index = indices.data[at];
            const GifColorType colour = index < palette->ColorCount ? palette->Colors[index] : GifColorType{};
            rgb.ptr<cv::Vec3b>()[at] = {colour.Red, colour.Green, colour.Blue};
        }
        return rgb;
    }

    void check(int status) const
    {
        if (status != GIF_OK)
            throw m_left.empty() ? cutOffError(m_file) : damagedError(m_file, "GIF", "it cannot be decoded");
    }

    static int feed(GifFileType *gif, GifByteType *buffer, int size)
    {
        std::string_view &left = static_cast<GifReader *>(gif->UserData)->m_left;
        const std::size_t count = left.copy(reinterpret_cast<char *>(buffer), std::size_t(size));
        left.remove_prefix(count);
        return int(count);
    }

    std::string_view m_left;
    const fs::path &m_file;
    std::unique_ptr<GifFileType, void (*)(GifFileType *)> m_gif;
};

} // namespace

DecodedImage decodeGif(std::string_view bytes, const fs::path &file)
{
    return {GifReader(bytes, file).readFirstFrame()};
}

} // namespace latentlens::data
