#pragma once

#include "core/base/Error.h"
#include "core/base/Finding.h"

#include <opencv2/core/mat.hpp>

#include <cstdint>
#include <map>
#include <optional>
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
    std::string id; ///< What code finds it by, since a label may be reworded. May be empty.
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
    std::size_t printedRows = SIZE_MAX; ///< The command line prints no more. The window shows all.
    std::string id;                     ///< As a scalar's.
};

/// A chart, as data. The window draws it, and the command line leaves it out.
struct Plot
{
    enum class Kind {
        Bars,    ///< One row for each category, with a bar for each series' y.
        Curves,  ///< Lines and points over x and y.
        HeatMap, ///< One column for each category, and one row for each series' y.
    };

    struct Series
    {
        enum class Style { Line, Points, Dashes };
        static constexpr int byPosition = -1;
        static constexpr int neutral = -2;

        std::string name; ///< A series without one stays out of the legend.
        std::vector<double> x;
        std::vector<double> y;
        Style style = Style::Line;
        int colour = byPosition; ///< Series with one number share a colour: that of the data set so numbered.
        std::vector<double> lower; ///< The ends of the bars' intervals. May be empty.
        std::vector<double> upper;
        std::vector<std::string> notes; ///< For each value's tooltip. May be empty.
    };

    Kind kind = Kind::Curves;
    std::string title;
    std::string xTitle;
    std::string yTitle;
    std::vector<std::string> categories;
    std::vector<Series> series;
    bool isShare = false;       ///< The y are fractions, shown as percentages.
    bool isLogarithmic = false; ///< In y.
    std::string id;             ///< As a scalar's.
};

/// A few hundred entries at most, since all are held in memory.
struct ImageSet
{
    struct Entry
    {
        std::vector<cv::Mat> pictures; ///< Grey or RGB, shown side by side.
        std::string caption;           ///< Up to two lines.
    };

    std::string title;
    std::vector<Entry> entries;
};

/// Typed, so that a front end can show any analysis's result without knowing the analysis.
struct Result
{
    std::vector<Scalar> scalars;
    std::vector<Table> tables;
    std::string json; ///< What --json prints.
    std::vector<Plot> plots;
    std::vector<ImageSet> imageSets;
    std::map<std::string, std::string> inputHashes; ///< By parameter. Recorded with a kept result.
    bool ruleFailed = false;                        ///< The command line then exits with 1.
    std::optional<Error>
        refusal;                ///< Of a dry run: why the real one would stop. The command line exits with 2.
    std::vector<Finding> notes; ///< Those of the run, where the result is kept.
};

/// For a front end that lists them.
Table notesTable(std::span<const Finding> notes);

} // namespace latentlens
