#include "core/base/Text.h"

#include <algorithm>
#include <charconv>

namespace latentlens {
namespace {

constexpr std::string_view digits = "0123456789";

template <typename Number>
std::optional<Number> parse(std::string_view text)
{
    text = trimmed(text);
    if (text.starts_with('+') && !text.starts_with("+-"))
        text.remove_prefix(1);
    Number value{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::string_view takePrefix(std::string_view &text, std::size_t length)
{
    const std::string_view prefix = text.substr(0, length);
    text.remove_prefix(prefix.size());
    return prefix;
}

/// Without its leading zeros.
std::string_view takeNumber(std::string_view &text)
{
    takePrefix(text, text.find_first_not_of('0'));
    return takePrefix(text, text.find_first_not_of(digits));
}

} // namespace

std::string_view trimmed(std::string_view text)
{
    constexpr std::string_view blanks = " \t\r\n";
    takePrefix(text, text.find_first_not_of(blanks));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lowerCase(std::string_view text)
{
    std::string result(text);
    for (char &letter : result) {
        if (letter >= 'A' && letter <= 'Z')
            letter = char(letter - 'A' + 'a');
    }
    return result;
}

std::vector<std::string> split(std::string_view text, char separator)
{
    std::vector<std::string> parts;
    for (bool more = !text.empty(); more; more = !takePrefix(text, 1).empty())
        parts.emplace_back(takePrefix(text, text.find(separator)));
    return parts;
}

std::string join(std::span<const std::string> parts, std::string_view separator)
{
    std::string result;
    for (const std::string &part : parts)
        result.append(&part == parts.data() ? "" : separator).append(part);
    return result;
}

std::optional<std::int64_t> parseInteger(std::string_view text)
{
    return parse<std::int64_t>(text);
}

std::optional<double> parseNumber(std::string_view text)
{
    return parse<double>(text);
}

std::string grouped(std::int64_t number)
{
    std::string text = std::to_string(number);
    for (std::ptrdiff_t at = std::ssize(text) - 3; at > (number < 0 ? 1 : 0); at -= 3)
        text.insert(std::size_t(at), 1, ',');
    return text;
}

std::string counted(std::int64_t count, std::string_view singular, std::string_view plural)
{
    const std::string number = grouped(count) + ' ';
    if (count == 1)
        return number + std::string(singular);
    return number + (plural.empty() ? std::string(singular) + 's' : std::string(plural));
}

bool naturalLess(std::string_view left, std::string_view right)
{
    const std::string leftFolded = lowerCase(left);
    const std::string rightFolded = lowerCase(right);
    std::string_view a = leftFolded;
    std::string_view b = rightFolded;
    while (!a.empty() || !b.empty()) {
        if (const int order =
                takePrefix(a, a.find_first_of(digits)).compare(takePrefix(b, b.find_first_of(digits))))
            return order < 0;
        if (a.empty() != b.empty())
            return a.empty();
        const std::string_view numberA = takeNumber(a);
        const std::string_view numberB = takeNumber(b);
        if (numberA != numberB)
            return numberA.size() != numberB.size() ? numberA.size() < numberB.size() : numberA < numberB;
    }
    return left < right;
}

std::string shellQuoted(std::string_view text)
{
    constexpr std::string_view plain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    if (!text.empty() && text.find_first_not_of(plain) == std::string_view::npos)
        return std::string(text);
    std::string result = "'";
    for (const char letter : text)
        result += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return result + '\'';
}

} // namespace latentlens
