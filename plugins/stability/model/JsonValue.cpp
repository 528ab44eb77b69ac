#include "plugins/stability/model/JsonValue.h"

#include "plugins/stability/model/Readers.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace latentlens::stability {
namespace {

/// Limits the nesting, since its readers recurse. XGBoost's NaN, which is no JSON, becomes null.
std::string screened(const std::filesystem::path &file, std::string_view text)
{
    std::string result;
    result.reserve(text.size());
    int depth = 0;
    bool inText = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (!inText && letter == 'N' && text.substr(at).starts_with("NaN")) {
            result += "null";
            at += 2;
            continue;
        }
        result += letter;
        if (inText && letter == '\\' && at + 1 < text.size())
            result += text[++at];
        else if (letter == '"')
            inText = !inText;
        else if (!inText)
            depth += int(letter == '[' || letter == '{') - int(letter == ']' || letter == '}');
        if (depth > 2 * deepestTree + 10)
            throw Error(Error::Kind::Limit, file,
                        fmt::format("It nests deeper than a tree of the limit of {} levels.", deepestTree),
                        "Train shallower trees.");
    }
    return result;
}

bool findPlace(const nlohmann::json &json, const nlohmann::json *wanted, std::string &place)
{
    if (&json == wanted)
        return true;
    if (!json.is_structured())
        return false;
    for (auto part = json.begin(); part != json.end(); ++part) {
        if (findPlace(*part, wanted, place)) {
            place.insert(0, json.is_array() ? fmt::format("[{}]", part - json.begin()) : '.' + part.key());
            return true;
        }
    }
    return false;
}

} // namespace

JsonDocument::JsonDocument(std::filesystem::path file, std::string_view text)
    : m_file(std::move(file))
{
    const std::string clean = screened(m_file, text);
    try {
        m_json = std::make_unique<nlohmann::json>(nlohmann::json::parse(clean));
    } catch (const nlohmann::json::parse_error &error) {
        const std::string_view before = std::string_view(clean).substr(0, error.byte - 1);
        throw damagedModel(m_file, fmt::format("it is {} at line {}, column {}",
                                               error.byte > clean.size() ? "cut off" : "not JSON",
                                               std::ranges::count(before, '\n') + 1,
                                               before.size() - before.rfind('\n')));
    } catch (const nlohmann::json::out_of_range &) {
        throw damagedModel(m_file, "it holds a number that is too large");
    }
}

JsonDocument::~JsonDocument() = default;

bool JsonValue::has(const std::string &key) const
{
    return m_json->contains(key);
}

bool JsonValue::isList() const
{
    return m_json->is_array();
}

bool JsonValue::isText() const
{
    return m_json->is_string();
}

int JsonValue::size() const
{
    if (!isList())
        throw fault("is not a list");
    return int(m_json->size());
}

JsonValue JsonValue::operator[](const std::string &key) const
{
    if (!has(key))
        throw fault(fmt::format("has no \"{}\"", key));
    return {*m_document, *m_json->find(key)};
}

JsonValue JsonValue::operator[](int index) const
{
    if (index < 0 || index >= size())
        throw fault(fmt::format("has no entry {}", index));
    return {*m_document, (*m_json)[std::size_t(index)]};
}

std::vector<JsonValue> JsonValue::items() const
{
    std::vector<JsonValue> all;
    all.reserve(size());
    for (const nlohmann::json &item : *m_json)
        all.emplace_back(*m_document, item);
    return all;
}

double JsonValue::number() const
{
    if (!m_json->is_number())
        throw fault("is not a number");
    return m_json->get<double>();
}

int JsonValue::integer() const
{
    const double value = number();
    if (value != std::floor(value) || std::abs(value) > 2e9)
        throw fault("is not a whole number within range");
    return int(value);
}

std::string JsonValue::text() const
{
    if (m_json->is_structured())
        throw fault("is not a text");
    if (m_json->is_number_float())
        return fmt::to_string(number());
    return isText() ? m_json->get<std::string>() : m_json->dump();
}

std::vector<double> JsonValue::numbers() const
{
    std::vector<double> all;
    for (const JsonValue &item : isList() ? items() : std::vector<JsonValue>(1, *this))
        all.push_back(item.number());
    return all;
}

std::vector<std::string> JsonValue::texts() const
{
    std::vector<std::string> all;
    for (const JsonValue &item : items())
        all.push_back(item.text());
    return all;
}

const std::filesystem::path &JsonValue::file() const
{
    return m_document->m_file;
}

std::string JsonValue::place() const
{
    std::string place;
    findPlace(*m_document->m_json, m_json, place);
    return place.empty() ? "it" : place.substr(place.starts_with('.') ? 1 : 0);
}

Error JsonValue::fault(std::string_view cause) const
{
    return damagedModel(file(), fmt::format("{} {}", place(), cause));
}

} // namespace latentlens::stability
