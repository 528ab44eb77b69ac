#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace latentlens::mutation {

/// A child process, started without a shell and out of reach of the terminal's Ctrl-C. One that still runs
/// is killed with this object.
class Process
{
public:
    /// The first word is looked for on PATH. Variables whose names start as one of the prefixes are withheld.
    Process(const std::vector<std::string> &words, int output, int errors,
            const std::vector<std::string> &withheldPrefixes = {});
    Process(const Process &) = delete;
    Process &operator=(const Process &) = delete;
    ~Process();

    bool hasEnded();
    void wait();
    bool hasSucceeded() const { return m_status == 0; }
    /// Such as "signal 9 (Killed)".
    std::string ending() const;

private:
    int m_id = 0;
    std::optional<int> m_status;
};

struct Printed
{
    bool succeeded = false;
    std::string output;
    std::string errors;
};

Printed runToEnd(const std::vector<std::string> &words, const std::vector<std::string> &withheldPrefixes);

} // namespace latentlens::mutation
