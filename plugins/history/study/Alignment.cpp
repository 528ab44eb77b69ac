#include "plugins/history/study/Alignment.h"

#include "core/base/Text.h"
#include "plugins/history/reports/Git.h"

#include <algorithm>
#include <map>

namespace latentlens::history {
namespace {

using Span = Alignment::Span;

std::string compared(std::string text, bool ignoresWhitespace)
{
    if (ignoresWhitespace)
        std::erase_if(text, [](char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); });
    return text;
}

/// A file's lines that count, as they are compared.
struct Code
{
    Code(const SourceFile &file, bool ignoresWhitespace)
    {
        int kept = 0;
        for (const std::string &line : split(file.text, '\n')) {
            if (const std::string code = compared(line, ignoresWhitespace);
                !code.empty() || !ignoresWhitespace) {
                text.append(code).push_back('\n');
                ++kept;
            }
            placeOfLine.push_back(std::max(kept - 1, 0));
        }
    }

    Span spanOf(const Mutation &mutant) const
    {
        return {placeOfLine[mutant.line - 1],
                placeOfLine[std::min<std::size_t>(mutant.lastLine, placeOfLine.size()) - 1]};
    }

    std::string text;
    /// In the text. A line that does not count has the place of the one before.
    std::vector<int> placeOfLine;
};

/// Where the span is in the next version, if no line of it was edited and none was put into it.
std::optional<Span> movedSpan(Span span, const std::vector<int> &lines)
{
    const auto [first, last] = span;
    for (int line = first; line <= last; ++line) {
        if (lines[line] < 0 || lines[line] - lines[first] != line - first)
            return std::nullopt;
    }
    return Span(lines[first], lines[last]);
}

/// Lines of the outline, each with how far it moved, or with nothing if it changed.
using Shifts = std::map<int, std::optional<int>>;

/// A line with none of the shared operators is in no outline. It counts as unchanged between two lines that
/// are, if those have kept their distance.
std::optional<int> shiftOf(int line, const Shifts &shifts)
{
    const auto next = shifts.lower_bound(line);
    if (next == shifts.end())
        return std::nullopt;
    const bool isKnown =
        next->first == line || (next != shifts.begin() && std::prev(next)->second == next->second);
    return isKnown ? next->second : std::nullopt;
}

} // namespace

struct Aligner::Outline
{
    std::string text;
    std::vector<int> lines; ///< The number that each of its lines has in the file.
};

Aligner::Aligner(const Version &before, const Version &after, bool ignoresWhitespace)
    : m_before(before)
    , m_after(after)
    , m_ignoresWhitespace(ignoresWhitespace)
{
    if (usesSources())
        return;
    std::set<std::string> earlier;
    for (const Mutation &mutant : before.mutants)
        earlier.insert(mutant.operatorName);
    for (const Mutation &mutant : after.mutants) {
        if (earlier.contains(mutant.operatorName))
            m_sharedOperators.insert(mutant.operatorName);
    }
}

Alignment Aligner::align(const SourceFile &before, const SourceFile &after) const
{
    return usesSources() ? bySources(before, after) : byOutlines(before, after);
}

std::string Aligner::likeness(const Version &version, const SourceFile &file) const
{
    if (usesSources())
        return Code(file, m_ignoresWhitespace).text;
    // The name tells apart files whose few mutants are alike. Methods would not last through a split of a
    // class.
    std::string text = file.name.substr(file.name.rfind('/') + 1) + '\n';
    for (const Mutation &mutant : version.mutantsOf(file)) {
        if (m_sharedOperators.contains(mutant.operatorName))
            text += identity(mutant) + '\n';
    }
    return text;
}

std::string Aligner::identity(const Mutation &mutant) const
{
    return compared(mutant.identity, m_ignoresWhitespace);
}

/// A method is known by its name. If the other file has no such name, it may have been renamed, and is known
/// by its descriptor.
Aligner::Outline Aligner::outline(std::span<const Mutation> mutants, std::span<const Mutation> others) const
{
    std::set<std::string_view> otherMethods;
    for (const Mutation &mutant : others)
        otherMethods.insert(mutant.method);
    std::map<int, std::multiset<std::string>> byLine;
    for (const Mutation &mutant : mutants) {
        if (m_sharedOperators.contains(mutant.operatorName))
            byLine[mutant.line].insert(
                (otherMethods.contains(mutant.method) ? mutant.method : mutant.descriptor) + ' ' +
                mutant.operatorName + ' ' + identity(mutant));
    }
    Outline result;
    for (const auto &[line, entries] : byLine) {
        std::string text = join(std::vector(entries.begin(), entries.end()), ";");
        std::ranges::replace(text, '\n', ' ');
        result.text += text + '\n';
        result.lines.push_back(line);
    }
    return result;
}

Alignment Aligner::bySources(const SourceFile &before, const SourceFile &after) const
{
    const Code oldCode(before, m_ignoresWhitespace);
    const Code newCode(after, m_ignoresWhitespace);
    const std::vector<int> lines = unchangedLines(oldCode.text, newCode.text);
    Alignment alignment{.fileChanged = oldCode.text != newCode.text};
    for (const Mutation &mutant : m_before.mutantsOf(before))
        alignment.before.push_back(movedSpan(oldCode.spanOf(mutant), lines));
    for (const Mutation &mutant : m_after.mutantsOf(after))
        alignment.after.push_back(newCode.spanOf(mutant));
    return alignment;
}

Alignment Aligner::byOutlines(const SourceFile &before, const SourceFile &after) const
{
    const std::span oldMutants = m_before.mutantsOf(before);
    const std::span newMutants = m_after.mutantsOf(after);
    const Outline oldOutline = outline(oldMutants, newMutants);
    const Outline newOutline = outline(newMutants, oldMutants);
    const std::vector<int> kept = unchangedLines(oldOutline.text, newOutline.text);
    Shifts shifts;
    for (std::size_t place = 0; place < kept.size(); ++place) {
        const int line = oldOutline.lines[place];
        shifts[line] = kept[place] < 0 ? std::nullopt : std::optional(newOutline.lines[kept[place]] - line);
    }
    Alignment alignment{.fileChanged = oldOutline.text != newOutline.text};
    for (const Mutation &mutant : oldMutants)
        alignment.before.push_back(shiftOf(mutant.line, shifts).transform([&](int shift) {
            return Span(mutant.line + shift, mutant.line + shift);
        }));
    for (const Mutation &mutant : newMutants)
        alignment.after.emplace_back(mutant.line, mutant.line);
    return alignment;
}

} // namespace latentlens::history
