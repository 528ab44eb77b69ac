#pragma once

#include <string>
#include <variant>
#include <vector>

namespace latentlens {

/// A text, or a number that may be NaN for "no data".
using Value = std::variant<std::string, double>;

enum class ValueFormat { Text, Count, Number, Share };

/// For people: "1,234", "25.27", "98.60%", "no data".
std::string formatValue(const Value &value, ValueFormat format);

struct Scalar
{
    std::string label;
    Value value;
    ValueFormat format = ValueFormat::Text;
};

struct Table
{
    struct Column
    {
        std::string title;
        ValueFormat format = ValueFormat::Text;
    };

    std::string title;
    std::vector<Column> columns;
    std::vector<std::vector<Value>> rows;
};

/// Typed, so that a front end can show any analysis's result without knowing the analysis.
struct Result
{
    std::vector<Scalar> scalars;
    std::vector<Table> tables;
    std::string json; ///< What --json prints.
};

} // namespace latentlens
