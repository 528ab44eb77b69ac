#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// None of these depends on the locale.
namespace latentlens {

std::string_view trimmed(std::string_view text);
/// Folds ASCII letters only.
std::string lowerCase(std::string_view text);
/// Keeps empty fields; an empty text has none.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);

/// The whole text as a number, or nothing.
std::optional<std::int64_t> parseInteger(std::string_view text);
std::optional<double> parseNumber(std::string_view text);

/// 12345 as "12,345".
std::string grouped(std::int64_t number);
/// "1 image" or "1,200 images". The plural adds an s unless it is given.
std::string counted(std::int64_t count, std::string_view singular, std::string_view plural = {});

/// timm's order: case is ignored and runs of digits compare by value, so "2" comes before "10".
bool naturalLess(std::string_view left, std::string_view right);

/// One word for a POSIX shell, quoted only if it needs that.
std::string shellQuoted(std::string_view text);

} // namespace latentlens
