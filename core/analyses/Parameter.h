#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace latentlens {

/// One row of an analysis's table. The flag, its help, its check and its form field all come from it.
struct Parameter
{
    enum class Type {
        Flag,
        Integer,
        Number,
        Numbers, ///< Separated by commas.
        Size,    ///< WxH, or one number for a square.
        Text,
        Texts, ///< May be given several times.
        Choice,
        Choices, ///< Separated by commas.
        Path,
        Paths,      ///< May be given several times.
        NamedPaths, ///< NAME=PATH, and may be given several times.
    };

    std::string name; ///< The flag without its dashes.
    Type type = Type::Text;
    std::string label;
    std::string help;
    std::string group;
    std::string defaultValue;
    std::string placeholder; ///< Stands for the value in the help.
    std::vector<std::string> choices;
    std::vector<std::string> choiceTitles; ///< For the form, where the choices do not speak for themselves.
    double minimum = -std::numeric_limits<double>::infinity();
    double maximum = std::numeric_limits<double>::infinity();
    bool required = false;
    bool positional = false;
    bool isOutputFile = false; ///< The form then asks for a name to save as.

    bool repeats() const { return type == Type::Texts || type == Type::Paths || type == Type::NamedPaths; }
};

/// A file that the verb writes.
inline Parameter outputFile(std::string name, std::string label, std::string help, bool required = false)
{
    return {.name = std::move(name),
            .type = Parameter::Type::Path,
            .label = std::move(label),
            .help = std::move(help),
            .placeholder = "FILE",
            .required = required,
            .isOutputFile = true};
}

using Parameters = std::vector<Parameter>;

Parameters inGroup(const std::string &group, Parameters parameters);

/// A parameter with the type of its value. Declared once, it is both the row of a table and the key to read
/// by.
template <typename T>
struct Option : Parameter
{
    /// The row need state its type only where several have the same value, as a text, a choice and a path do.
    explicit Option(Parameter row)
        : Parameter(std::move(row))
    {
        if (type == Type::Text)
            type = std::same_as<T, bool>                       ? Type::Flag
                   : std::integral<T>                          ? Type::Integer
                   : std::floating_point<T>                    ? Type::Number
                   : std::same_as<T, std::vector<double>>      ? Type::Numbers
                   : std::same_as<T, std::vector<std::string>> ? Type::Texts
                                                               : Type::Text;
    }
};

/// Choices from a registry.
std::vector<std::string> namesOf(const auto &entries, auto name)
{
    std::vector<std::string> names;
    names.reserve(entries.size());
    for (const auto &entry : entries)
        names.emplace_back(entry.*name);
    return names;
}

/// Choices from an enum's values, from its first to the given one.
template <typename Enum>
std::vector<std::string> namesUpTo(Enum last, std::string_view (*nameOfValue)(Enum))
{
    std::vector<std::string> names;
    for (int value = 0; value <= int(last); ++value)
        names.emplace_back(nameOfValue(Enum(value)));
    return names;
}

/// Values as they are typed. The window and the command line both fill one of these.
class Arguments
{
public:
    Arguments() = default;
    Arguments(std::initializer_list<std::pair<std::string, std::string>> values);
    explicit Arguments(const std::map<std::string, std::string> &values);

    void set(const std::string &name, std::string value) { m_given[name] = {std::move(value)}; }
    void add(const std::string &name, std::string value) { m_given[name].push_back(std::move(value)); }
    void remove(const std::string &name) { m_given.erase(name); }
    /// The other's values win.
    void merge(const Arguments &other);

    /// Refuses unknown names and unfit values. The result answers with the defaults for what was not given.
    Arguments checked(const Parameters &parameters) const;

    bool has(const std::string &name) const { return m_given.contains(name); }
    const std::map<std::string, std::vector<std::string>> &given() const { return m_given; }
    bool has(const Parameter &parameter) const { return has(parameter.name); }
    template <typename T>
    T operator[](const Option<T> &option) const
    {
        if constexpr (std::same_as<T, bool>)
            return flag(option.name);
        else if constexpr (std::integral<T>)
            return T(integer(option.name));
        else if constexpr (std::floating_point<T>)
            return number(option.name);
        else if constexpr (std::same_as<T, std::vector<double>>)
            return numbers(option.name);
        else if constexpr (std::same_as<T, std::vector<std::string>>)
            return option.repeats() ? texts(option.name) : choices(option.name);
        else
            return text(option.name);
    }
    /// The enum's value at the place of the given choice.
    template <typename Enum>
    std::optional<Enum> chosen(const Parameter &choice) const
    {
        const auto found = std::ranges::find(choice.choices, text(choice.name));
        return found == choice.choices.end() ? std::nullopt
                                             : std::optional(Enum(found - choice.choices.begin()));
    }

    /// Reads by name. Once the arguments are checked, a name that is not in the table is an Error.
    std::string text(const std::string &name) const;
    std::vector<std::string> texts(const std::string &name) const;
    bool flag(const std::string &name) const { return text(name) == "true"; }
    std::int64_t integer(const std::string &name) const;
    double number(const std::string &name) const;
    /// Also the width and height of a size.
    std::vector<double> numbers(const std::string &name) const;
    std::vector<std::string> choices(const std::string &name) const;

    /// What would give these values in a shell, in the table's order.
    std::string asFlags(const Parameters &parameters) const;

    bool operator==(const Arguments &other) const { return m_given == other.m_given; }

private:
    void requireDeclared(const std::string &name) const;

    std::map<std::string, std::vector<std::string>> m_given;
    std::map<std::string, std::string> m_defaults;
};

} // namespace latentlens
