#include "core/data/tables/TextFile.h"

#include "core/base/Text.h"
#include "core/data/arrays/ByteSource.h"
#include "core/data/common/Refusals.h"

#include <fmt/format.h>
#include <iconv.h>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include <algorithm>
#include <optional>

namespace latentlens::data {
namespace {

using namespace std::string_view_literals;

constexpr std::int64_t largestText = 4'000'000'000;

bool isAscii(std::string_view text)
{
    return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

bool isControl(unsigned char letter)
{
    return letter < ' ' && letter != '\t' && letter != '\n' && letter != '\f';
}

struct Converted
{
    std::string text;
    bool clean = true;
};

/// A unit that is not valid in the encoding becomes the replacement character.
Converted toUtf8(std::string_view bytes, const std::string &encoding, std::size_t unitSize)
{
    const iconv_t opened = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(opened) == -1)
        throw std::runtime_error("iconv does not know the encoding " + encoding + ".");
    const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
    Converted result;
    char *input = const_cast<char *>(bytes.data());
    std::size_t left = bytes.size();
    std::string buffer(std::min<std::size_t>(4 * left, 1 << 16), '\0');
    while (left > 0) {
        char *output = buffer.data();
        std::size_t room = buffer.size();
        const bool invalid =
            iconv(opened, &input, &left, &output, &room) == std::size_t(-1) && errno != E2BIG;
        result.text.append(buffer.data(), output);
        if (invalid) {
            result.text += "\uFFFD";
            result.clean = false;
            input += std::min(unitSize, left);
            left -= std::min(unitSize, left);
        }
    }
    return result;
}

struct WideEncoding
{
    int unitSize = 0;
    std::endian order = std::endian::little;
};

/// By the byte-order mark or, without one, by the zero in every second byte of Latin text.
std::optional<WideEncoding> wideEncoding(std::string_view head)
{
    if (head.starts_with("\xff\xfe\0\0"sv))
        return WideEncoding{4, std::endian::little};
    if (head.starts_with("\0\0\xfe\xff"sv))
        return WideEncoding{4, std::endian::big};
    const std::size_t units = std::min<std::size_t>(head.size(), 256) / 2;
    std::array<std::size_t, 2> zeros{};
    for (std::size_t at = 0; at < 2 * units; ++at)
        zeros[at % 2] += head[at] == 0 ? 1 : 0;
    if (head.starts_with("\xff\xfe") || (zeros[0] == 0 && zeros[1] > units / 2))
        return WideEncoding{2, std::endian::little};
    if (head.starts_with("\xfe\xff") || (zeros[1] == 0 && zeros[0] > units / 2))
        return WideEncoding{2, std::endian::big};
    return std::nullopt;
}

void unifyLineEnds(std::string &text)
{
    if (!text.contains('\r'))
        return;
    std::size_t kept = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        // Python's csv module writes "\r\r\n" on Windows, unless the file was opened with newline="".
        const std::string_view rest = std::string_view(text).substr(at);
        if (!rest.starts_with("\r\n") && !rest.starts_with("\r\r\n"))
            text[kept++] = rest.front() == '\r' ? '\n' : rest.front();
    }
    text.resize(kept);
}

} // namespace

std::string fromEightBit(std::string bytes)
{
    if (isAscii(bytes) || toUtf8(bytes, "UTF-8", 1).clean)
        return bytes;
    return toUtf8(bytes, "CP1252", 1).text;
}

std::string composed(std::string_view name)
{
    if (isAscii(name))
        return std::string(name);
    std::string result;
    icu::StringByteSink sink(&result);
    UErrorCode status = U_ZERO_ERROR;
    if (const icu::Normalizer2 *form = icu::Normalizer2::getNFCInstance(status))
        form->normalizeUTF8(0, {name.data(), std::int32_t(name.size())}, sink, nullptr, status);
    for (std::size_t at = result.find("\u00a0"); at != std::string::npos; at = result.find("\u00a0", at))
        result.replace(at, 2, " ");
    return U_SUCCESS(status) ? result : std::string(name);
}

std::string fromUnicode(std::string_view bytes, int unitSize, std::endian order)
{
    return toUtf8(bytes, fmt::format("UTF-{}{}", 8 * unitSize, order == std::endian::big ? "BE" : "LE"),
                  unitSize)
        .text;
}

std::string decodeText(std::string bytes)
{
    const std::optional<WideEncoding> wide = wideEncoding(bytes);
    std::string text =
        wide ? fromUnicode(bytes, wide->unitSize, wide->order) : fromEightBit(std::move(bytes));
    while (text.starts_with("\uFEFF"))
        text.erase(0, 3);
    // The end-of-file mark of DOS.
    if (text.ends_with('\x1a'))
        text.pop_back();
    unifyLineEnds(text);
    return text;
}

bool looksLikeText(std::string_view head)
{
    return std::ranges::none_of(decodeText(std::string(head)), isControl);
}

bool looksLikeSpoiltText(std::string_view head)
{
    const std::string text = decodeText(std::string(head));
    return std::ranges::count_if(text, isControl) * 20 < std::ssize(text) && text.contains('\n');
}

std::string readText(const std::filesystem::path &file, Progress &progress)
{
    const ByteRange range = openStream(file)->rest(largestText, progress);
    if (range.size > largestText)
        throw Error(
            Error::Kind::Limit, file,
            fmt::format("It is larger than the limit of {} bytes for a text file.", grouped(largestText)),
            "Save vectors as .npz, or split the table.");
    std::string bytes(range.size, '\0');
    range.read(0, std::as_writable_bytes(std::span(bytes)));
    if (const std::string_view head = std::string_view(bytes).substr(0, 4096);
        !looksLikeText(head) && !looksLikeSpoiltText(head))
        throw inputError(file, "It is not a text file.", "Save it as plain text or CSV.");
    std::string text = decodeText(std::move(bytes));
    if (const auto control = std::ranges::find_if(text, isControl); control != text.end())
        throw inputError(file,
                         fmt::format("Line {} holds the control character {:#04x}.",
                                     std::count(text.begin(), control, '\n') + 1, int(*control)),
                         "Remove it, or save the file again as plain text.");
    return text;
}

} // namespace latentlens::data
