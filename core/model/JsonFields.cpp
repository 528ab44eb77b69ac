#include "core/model/JsonFields.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace latentlens {
namespace {

bool isInteger(const Json &value)
{
    if (!value.is_number())
        return false;
    const auto number = value.get<double>();
    return std::abs(number) < 1e9 && number == std::floor(number);
}

template <typename Test>
const Json *require(const Json *value, const char *key, std::string_view what, Test test)
{
    if (value && !std::invoke(test, *value))
        throw BadSetting(fmt::format("\"{}\" must be {}", key, what));
    return value;
}

template <typename T>
std::optional<T> valueOf(const Json *value)
{
    return value ? std::optional(value->get<T>()) : std::nullopt;
}

template <typename Test>
bool isListOf(const Json &value, Test test)
{
    return value.is_array() && std::ranges::all_of(value.get_ref<const Json::array_t &>(), test);
}

} // namespace

Json parseJsonObject(std::string_view text)
{
    Json parsed;
    try {
        parsed = Json::parse(text);
    } catch (const Json::parse_error &error) {
        const std::string_view before = text.substr(0, error.byte);
        throw BadSetting(fmt::format("it is not valid JSON (line {})", std::ranges::count(before, '\n') + 1));
    } catch (const Json::out_of_range &) {
        throw BadSetting("it holds a number that is too large");
    }
    if (!parsed.is_object())
        throw BadSetting("it is not a JSON object");
    return parsed;
}

const Json *JsonFields::find(const char *key) const
{
    const auto found = m_object.find(key);
    return found == m_object.end() || found->is_null() ? nullptr : &*found;
}

std::optional<JsonFields> JsonFields::object(const char *key) const
{
    const Json *value = require(find(key), key, "an object", &Json::is_object);
    return value ? std::optional(JsonFields(*value)) : std::nullopt;
}

std::optional<bool> JsonFields::flag(const char *key) const
{
    return valueOf<bool>(require(find(key), key, "true or false", &Json::is_boolean));
}

std::optional<int> JsonFields::integer(const char *key) const
{
    return valueOf<int>(require(find(key), key, "a whole number", isInteger));
}

std::optional<double> JsonFields::number(const char *key) const
{
    return valueOf<double>(require(find(key), key, "a number", &Json::is_number));
}

std::optional<std::string> JsonFields::text(const char *key) const
{
    return valueOf<std::string>(require(find(key), key, "text", &Json::is_string));
}

std::vector<double> JsonFields::numbers(const char *key) const
{
    const Json *value = require(find(key), key, "a number or a list of numbers", [](const Json &candidate) {
        return candidate.is_number() || isListOf(candidate, &Json::is_number);
    });
    if (!value)
        return {};
    return value->is_number() ? std::vector{value->get<double>()} : value->get<std::vector<double>>();
}

std::vector<int> JsonFields::integers(const char *key, std::size_t count) const
{
    const Json *value =
        require(find(key), key, fmt::format("a list of {} whole numbers", count), [&](const Json &candidate) {
            return isListOf(candidate, isInteger) && candidate.size() == count;
        });
    return valueOf<std::vector<int>>(value).value_or(std::vector<int>());
}

std::vector<std::string> JsonFields::texts(const char *key) const
{
    const Json *value = require(find(key), key, "a list of texts",
                                [](const Json &candidate) { return isListOf(candidate, &Json::is_string); });
    return valueOf<std::vector<std::string>>(value).value_or(std::vector<std::string>());
}

} // namespace latentlens
