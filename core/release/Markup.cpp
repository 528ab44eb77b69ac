#include "core/release/Markup.h"

#include "core/base/Json.h"

#include <cctype>

namespace latentlens {
namespace {

constexpr std::string_view replacementMark = "\uFFFD";

/// The JSON writer already knows how to mend bytes that are not UTF-8.
std::string validUtf8(std::string_view text)
{
    if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; }))
        return std::string(text);
    std::string valid = Json::parse(jsonText(Json(text)));
    for (const std::string_view noCharacter : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
        for (std::size_t at = 0; (at = valid.find(noCharacter, at)) != std::string::npos;)
            valid.replace(at, noCharacter.size(), replacementMark);
    }
    return valid;
}

} // namespace

std::string escapeXml(std::string_view text)
{
    std::string escaped;
    for (const unsigned char byte : validUtf8(text)) {
        if (std::string_view("&<>\"'\t\n\r").contains(char(byte)))
            escaped += "&#" + std::to_string(byte) + ';';
        else if (byte < ' ')
            escaped += replacementMark;
        else
            escaped += char(byte);
    }
    return escaped;
}

std::string escapeJson(std::string_view text)
{
    const std::string quoted = jsonText(Json(text));
    return quoted.substr(1, quoted.rfind('"') - 1);
}

std::string escapeMarkdown(std::string_view text)
{
    std::string escaped;
    for (const unsigned char byte : validUtf8(text)) {
        if (std::string_view("\\`*_[]<>|&~$@!#").contains(char(byte)))
            escaped += '\\';
        escaped += byte < ' ' ? ' ' : char(byte);
    }
    return escaped;
}

} // namespace latentlens
