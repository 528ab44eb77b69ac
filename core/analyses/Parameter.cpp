#include "core/analyses/Parameter.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace latentlens {
namespace {

using Type = Parameter::Type;

std::vector<std::string> fields(const std::string &text, char separator)
{
    std::vector<std::string> parts = split(text, separator);
    for (std::string &part : parts)
        part = std::string(trimmed(part));
    return parts;
}

std::string range(const Parameter &parameter)
{
    if (std::isfinite(parameter.maximum))
        return fmt::format(" from {} to {}", parameter.minimum, parameter.maximum);
    return std::isfinite(parameter.minimum) ? fmt::format(" of at least {}", parameter.minimum) : "";
}

/// What to give in place of an unfit value, or nothing if it fits.
std::string expectation(const Parameter &parameter, const std::string &value)
{
    const auto isNumber = [&](const std::string &text) {
        const auto number = parseNumber(text);
        return number && std::isfinite(*number) && *number >= parameter.minimum &&
               *number <= parameter.maximum;
    };
    const auto isInteger = [&](const std::string &text) { return parseInteger(text) && isNumber(text); };
    const auto isChoice = [&](const std::string &text) {
        return std::ranges::contains(parameter.choices, text);
    };
    const auto unless = [&](bool fits, const std::string &wanted) {
        return fits && !value.empty() ? "" : wanted;
    };
    switch (parameter.type) {
    case Type::Flag:
        return unless(value == "true" || value == "false", "true or false");
    case Type::Integer:
        return unless(isInteger(value), "a whole number" + range(parameter));
    case Type::Number:
        return unless(isNumber(value), "a number" + range(parameter) + ", with a decimal point");
    case Type::Numbers:
        return unless(std::ranges::all_of(fields(value, ','), isNumber),
                      "numbers" + range(parameter) + " with decimal points, separated by commas");
    case Type::Size: {
        const std::vector sides = fields(lowerCase(value), 'x');
        return unless(sides.size() <= 2 && std::ranges::all_of(sides, isInteger),
                      "a width and a height" + range(parameter) + ", such as 224x224");
    }
    case Type::Choice:
        return unless(isChoice(value), "one of " + join(parameter.choices, ", "));
    case Type::Choices:
        return unless(std::ranges::all_of(fields(value, ','), isChoice),
                      "any of " + join(parameter.choices, ","));
    case Type::NamedPaths: {
        const std::size_t equals = value.find('=');
        return unless(equals > 0 && equals < value.size() - 1, "a name and a path, such as night=data/night");
    }
    default:
        return unless(true, "a value");
    }
}

std::string spelling(const Parameter &parameter)
{
    return parameter.positional ? parameter.placeholder : "--" + parameter.name;
}

} // namespace

Parameters inGroup(const std::string &group, Parameters parameters)
{
    for (Parameter &parameter : parameters)
        parameter.group = group;
    return parameters;
}

Arguments::Arguments(std::initializer_list<std::pair<std::string, std::string>> values)
{
    for (const auto &[name, value] : values)
        add(name, value);
}

Arguments::Arguments(const std::map<std::string, std::string> &values)
{
    for (const auto &[name, value] : values)
        set(name, value);
}

void Arguments::merge(const Arguments &other)
{
    for (const auto &[name, values] : other.m_given)
        m_given[name] = values;
}

Arguments Arguments::checked(const Parameters &parameters) const
{
    for (const auto &[name, values] : m_given) {
        const auto parameter = std::ranges::find(parameters, name, &Parameter::name);
        if (parameter == parameters.end())
            throw Error(Error::Kind::Usage, {}, fmt::format("There is no parameter --{}.", name),
                        "See --help.");
        if (values.size() > 1 && !parameter->repeats())
            throw Error(Error::Kind::Usage, {}, fmt::format("--{} is given more than once.", name),
                        "Keep one.");
        for (const std::string &value : values) {
            if (const std::string wanted = expectation(*parameter, value); !wanted.empty())
                throw Error(Error::Kind::Usage, {},
                            fmt::format("{} cannot be \"{}\".", spelling(*parameter), value),
                            fmt::format("Give {}.", wanted));
        }
    }
    Arguments result = *this;
    for (const Parameter &parameter : parameters) {
        if (parameter.required && !has(parameter.name))
            throw Error(Error::Kind::Usage, {}, spelling(parameter) + " is missing.", parameter.help);
        result.m_defaults[parameter.name] = parameter.defaultValue;
    }
    return result;
}

void Arguments::requireDeclared(const std::string &name) const
{
    if (!m_defaults.empty() && !m_defaults.contains(name) && !has(name))
        throw Error(Error::Kind::Internal, {},
                    fmt::format("The verb reads --{}, which it does not declare.", name),
                    "Please report this.");
}

std::string Arguments::text(const std::string &name) const
{
    requireDeclared(name);
    if (has(name))
        return m_given.at(name).back();
    return m_defaults.contains(name) ? m_defaults.at(name) : "";
}

std::vector<std::string> Arguments::texts(const std::string &name) const
{
    requireDeclared(name);
    return has(name) ? m_given.at(name) : std::vector<std::string>();
}

std::int64_t Arguments::integer(const std::string &name) const
{
    return parseInteger(text(name)).value();
}

double Arguments::number(const std::string &name) const
{
    return parseNumber(text(name)).value();
}

std::vector<double> Arguments::numbers(const std::string &name) const
{
    const std::string value = lowerCase(text(name));
    std::vector<double> result;
    for (const std::string &field : fields(value, value.contains('x') ? 'x' : ','))
        result.push_back(parseNumber(field).value());
    return result;
}

std::vector<std::string> Arguments::choices(const std::string &name) const
{
    return fields(text(name), ',');
}

std::string Arguments::asFlags(const Parameters &parameters) const
{
    std::vector<std::string> words;
    for (const Parameter &parameter : parameters) {
        for (const std::string &value : texts(parameter.name)) {
            if (parameter.positional)
                words.push_back(shellQuoted(value));
            else if (parameter.type == Type::Flag)
                words.push_back(spelling(parameter) + (value == "true" ? "" : "=false"));
            else
                words.push_back(spelling(parameter) + (value.starts_with('-') ? "=" : " ") +
                                shellQuoted(value));
        }
    }
    return join(words, " ");
}

} // namespace latentlens
