#pragma once

#include "plugins/history/reports/Version.h"

#include <optional>
#include <set>

namespace latentlens::history {

/// How a file's lines carry over into its next version. Both lists count places in the later file.
struct Alignment
{
    using Span = std::pair<int, int>;

    std::vector<std::optional<Span>> before; ///< For each earlier mutant. Nothing where its code changed.
    std::vector<Span> after;                 ///< For each later mutant.
    bool fileChanged = false;
};

/// Compares the files of two versions: by their sources if both have them, and else by their outlines. An
/// outline has a line for each mutated line, which holds its method and its mutants, and no number.
class Aligner
{
public:
    Aligner(const Version &before, const Version &after, bool ignoresWhitespace);

    bool usesSources() const { return m_before.hasSources && m_after.hasSources; }
    Alignment align(const SourceFile &before, const SourceFile &after) const;
    /// What a file of either version is known by once it has moved.
    std::string likeness(const Version &version, const SourceFile &file) const;
    /// What the mutant does, as it is compared.
    std::string identity(const Mutation &mutant) const;

private:
    struct Outline;

    Outline outline(std::span<const Mutation> mutants, std::span<const Mutation> others) const;
    Alignment bySources(const SourceFile &before, const SourceFile &after) const;
    Alignment byOutlines(const SourceFile &before, const SourceFile &after) const;

    const Version &m_before;
    const Version &m_after;
    bool m_ignoresWhitespace;
    std::set<std::string> m_sharedOperators; ///< Any other would make unchanged lines look changed.
};

} // namespace latentlens::history
