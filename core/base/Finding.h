#pragma once

#include <map>
#include <string>

namespace latentlens {

/// Something that the user should know about an input, short of an error.
struct Finding
{
    enum class Severity { Note, Warning };

    Severity severity = Severity::Note;
    std::string code; ///< Stable, in kebab-case, for programs and tests.
    std::string message;
    /// Parameters that would mend it, by name and as typed on the command line. Empty if none would.
    std::map<std::string, std::string> fix;

    bool operator==(const Finding &) const = default;
};

/// A sample that is in no figure, and why.
struct SkippedSample
{
    std::string path;
    std::string reason;

    bool operator==(const SkippedSample &) const = default;
};

} // namespace latentlens
