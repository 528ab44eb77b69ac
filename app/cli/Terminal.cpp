#include "app/cli/Terminal.h"

#include "core/base/Files.h"
#include "core/base/System.h"
#include "core/base/Text.h"
#include "core/study/ImportArguments.h"

#include <fmt/format.h>
#include <indicators/progress_bar.hpp>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <iostream>

namespace latentlens {
namespace {

std::atomic<bool> stopWanted = false;

/// The first signal lets the work stop cleanly. A second one ends the process.
void onSignal(int number)
{
    stopWanted = true;
    std::signal(number, SIG_DFL);
}

/// Names come from users' files, and must not steer the terminal.
std::string printable(std::string text)
{
    std::ranges::replace_if(
        text, [](char letter) { return std::uint8_t(letter) < ' ' || letter == 127; }, ' ');
    return text;
}

std::size_t widthOf(const std::string &text)
{
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

void printAligned(const std::vector<std::vector<std::string>> &lines,
                  const std::vector<Table::Column> &columns)
{
    std::vector<std::size_t> widths(columns.size());
    for (const auto &line : lines) {
        for (std::size_t column = 0; column < line.size(); ++column)
            widths[column] = std::max(widths[column], widthOf(line[column]));
    }
    for (const auto &line : lines) {
        std::string text;
        for (std::size_t column = 0; column < line.size(); ++column) {
            const std::string padding(widths[column] - widthOf(line[column]), ' ');
            text += "  " + (columns[column].format == ValueFormat::Text ? line[column] + padding
                                                                        : padding + line[column]);
        }
        std::cout << text.substr(0, text.find_last_not_of(' ') + 1) << '\n';
    }
}

/// Breaks each line's last cell between words, into further lines.
std::vector<std::vector<std::string>> wrapped(const std::vector<std::vector<std::string>> &lines)
{
    constexpr std::size_t width = 80;
    std::vector<std::vector<std::string>> result;
    for (const std::vector<std::string> &line : lines) {
        result.push_back(line);
        result.back().back().clear();
        for (const std::string &word : split(line.back(), ' ')) {
            if (!result.back().back().empty() && widthOf(result.back().back() + word) >= width)
                result.emplace_back(line.size());
            result.back().back() += result.back().back().empty() ? word : ' ' + word;
        }
    }
    return result;
}

void printTable(const Table &table)
{
    if (table.printedRows == 0)
        return;
    const std::size_t printed = std::min(table.printedRows, table.rows.size());
    std::vector<std::vector<std::string>> lines(1);
    for (const Table::Column &column : table.columns)
        lines[0].push_back(printable(column.title));
    for (const std::vector<Value> &row : std::span(table.rows).first(printed)) {
        std::vector<std::string> &line = lines.emplace_back();
        for (std::size_t column = 0; column < row.size(); ++column)
            line.push_back(printable(formatValue(row[column], table.columns[column].format)));
    }
    std::cout << '\n' << printable(table.title) << '\n';
    printAligned(table.id == "problems" ? wrapped(lines) : lines, table.columns);
    if (printed < table.rows.size())
        std::cout << "  and " << formatValue(double(table.rows.size() - printed), ValueFormat::Count)
                  << " more\n";
}

} // namespace

Terminal::Terminal(Parameters parameters)
    : m_parameters(std::move(parameters))
    , m_isInteractive(errorsGoToTerminal())
{
    std::signal(SIGINT, onSignal);
    std::signal(SIGTERM, onSignal);
}

Terminal::~Terminal()
{
    clearLine();
}

void Terminal::checkpoint()
{
    if (stopWanted)
        throw Error::cancelled();
}

void Terminal::report(std::string_view stage, std::int64_t done, std::int64_t total)
{
    const std::scoped_lock lock(m_mutex);
    const std::string left = m_timeLeft.update(stage, done, total);
    // A log gets a line now and then, and a terminal one line that is redrawn.
    if (m_sinceDrawn.seconds() < (m_isInteractive ? 0.1 : 2))
        return;
    m_sinceDrawn.restart();
    const std::string name = printable(std::string(stage));
    const std::int64_t percent = total > 0 ? std::clamp<std::int64_t>(100 * done / total, 0, 99) : 0;
    const std::string figures = total > 0  ? fmt::format("{}%  {}", percent, left)
                                : done > 0 ? std::to_string(done)
                                           : "";
    if (!m_isInteractive) {
        std::cerr << name << ' ' << figures << '\n';
        return;
    }
    clearLine();
    namespace option = indicators::option;
    // With wrapping off, a narrow terminal cuts the line short rather than keeping a copy of each redraw.
    std::cerr << "\033[?7l";
    indicators::ProgressBar bar(option::BarWidth(24), option::PrefixText(name + " "),
                                option::PostfixText(figures), option::Stream(std::cerr));
    bar.set_progress(std::size_t(percent));
    std::cerr << "\033[?7h";
    m_lineIsDrawn = true;
}

void Terminal::clearLine()
{
    if (std::exchange(m_lineIsDrawn, false))
        std::cerr << "\r\033[K";
}

void Terminal::note(const Finding &finding)
{
    const std::scoped_lock lock(m_mutex);
    clearLine();
    // A fix that this verb has no flags for comes from an import.
    const Arguments fix(finding.fix);
    std::string flags = fix.asFlags(m_parameters);
    if (const std::string ofAnalyze = fix.asFlags(importParameters()); flags.empty() && !ofAnalyze.empty())
        flags = "analyze " + ofAnalyze;
    std::cerr << (finding.severity == Finding::Severity::Warning ? "warning: " : "note: ")
              << printable(finding.message) << (flags.empty() ? "" : " To change that: " + flags) << '\n';
}

void printResult(const Result &result, bool asJson)
{
    if (asJson) {
        std::cout << result.json << '\n';
    } else {
        std::vector<std::vector<std::string>> lines;
        lines.reserve(result.scalars.size());
        for (const Scalar &scalar : result.scalars)
            lines.push_back({printable(scalar.label), printable(formatValue(scalar.value, scalar.format))});
        printAligned(lines, {{}, {}});
        for (const Table &table : result.tables)
            printTable(table);
    }
    if (!std::cout.flush())
        throw writeError("standard output", errno);
}

void printWarning(const std::string &message)
{
    std::cerr << "warning: " << printable(message) << '\n';
}

void printError(const Error &error)
{
    if (error.kind() == Error::Kind::Cancelled) {
        std::cerr << "Cancelled. A project keeps what was finished.\n";
        return;
    }
    std::cerr << "error: " << (error.file().empty() ? "" : printable(error.file()) + ": ")
              << printable(error.cause()) << '\n';
    if (!error.remedy().empty())
        std::cerr << "       " << printable(error.remedy()) << '\n';
}

} // namespace latentlens
