#pragma once

#include <cstdint>
#include <limits>
#include <map>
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
    std::map<std::string, std::vector<std::string>> m_given;
    std::map<std::string, std::string> m_defaults;
};

} // namespace latentlens
