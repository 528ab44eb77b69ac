#pragma once

#include "core/model/Preprocessing.h"

#include <nlohmann/json.hpp>

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// Private to this library: strict reading of settings, with faults in words that name the key.
namespace latentlens {

using Json = nlohmann::json;

/// Its text is a clause, such as `"mean" must be a number or a list of numbers`.
class BadSetting : public std::runtime_error
{
public:
    using std::runtime_error::runtime_error;
};

Json parseJsonObject(std::string_view text);

/// The fields of one object. A field that is null counts as absent; one of the wrong type is a BadSetting.
class JsonFields
{
public:
    explicit JsonFields(const Json &object)
        : m_object(object)
    {
    }

    const Json &json() const { return m_object; }
    const Json *find(const char *key) const;

    std::optional<JsonFields> object(const char *key) const;
    std::optional<bool> flag(const char *key) const;
    std::optional<int> integer(const char *key) const;
    std::optional<double> number(const char *key) const;
    std::optional<std::string> text(const char *key) const;
    /// A lone number counts as a list of one.
    std::vector<double> numbers(const char *key) const;
    /// Empty, or exactly this many.
    std::vector<int> integers(const char *key, std::size_t count) const;
    std::vector<std::string> texts(const char *key) const;

private:
    const Json &m_object;
};

/// Our own keys, as preprocessingToJson writes them.
Preprocessing readPreprocessing(const JsonFields &fields);

/// A BadSetting if the values contradict each other or pass a limit.
void checkSettings(const Preprocessing &preprocessing);

} // namespace latentlens
