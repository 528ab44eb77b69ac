#pragma once

#include "core/base/Error.h"

#include <nlohmann/json_fwd.hpp>

#include <memory>
#include <string>
#include <vector>

namespace latentlens::stability {

class JsonDocument;

/// A part of a model's file. Asking it for what it lacks is an Error that names the place, as in
/// trees[3].left.
class JsonValue
{
public:
    JsonValue(const JsonDocument &document, const nlohmann::json &json)
        : m_document(&document)
        , m_json(&json)
    {
    }

    bool has(const std::string &key) const;
    bool isList() const;
    bool isText() const;
    int size() const;
    JsonValue operator[](const std::string &key) const;
    JsonValue operator[](int index) const;
    std::vector<JsonValue> items() const;

    double number() const;
    int integer() const;
    /// Also spells a truth value, or a number: 3.0 as "3".
    std::string text() const;
    /// A single number counts as a list of one.
    std::vector<double> numbers() const;
    std::vector<std::string> texts() const;

    const std::filesystem::path &file() const;
    std::string place() const;
    /// The cause follows the place.
    Error fault(std::string_view cause) const;

private:
    const JsonDocument *m_document;
    const nlohmann::json *m_json;
};

class JsonDocument
{
public:
    JsonDocument(std::filesystem::path file, std::string_view text);
    ~JsonDocument();

    JsonValue root() const { return {*this, *m_json}; }

private:
    friend JsonValue;

    std::filesystem::path m_file;
    std::unique_ptr<nlohmann::json> m_json;
};

} // namespace latentlens::stability
