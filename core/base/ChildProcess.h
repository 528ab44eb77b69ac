#pragma once

#include "core/base/Progress.h"

#include <optional>
#include <string>
#include <vector>

namespace latentlens {

/// A program that runs beside us, with its three streams piped. For one thread at a time.
class ChildProcess
{
public:
    /// The first word is looked up on PATH. No shell reads the words.
    explicit ChildProcess(const std::vector<std::string> &command);
    ChildProcess(const ChildProcess &) = delete;
    ChildProcess &operator=(const ChildProcess &) = delete;
    /// Kills it, and whatever it started.
    ~ChildProcess();

    /// Queues text for its input. It goes out during exchange().
    void send(std::string_view text) { m_unsent += text; }
    /// Drops what has not gone out yet.
    void closeInput();

    /// Moves bytes both ways. It returns once some have moved, the program has ended or the time is up.
    void exchange(double seconds);
    /// Exchanges until it has ended, and gives its status.
    int wait(Progress &progress = Progress::none());

    /// Takes the first whole line from output(), without its end.
    std::optional<std::string> takeLine();
    const std::string &output() const { return m_output; }
    /// The last 64 KiB of its standard error.
    const std::string &errors() const { return m_errors; }

    /// Set once it has ended and all that it wrote has been read. A signal gives its number, negated.
    std::optional<int> status() const { return m_status; }
    /// "exited with status 3" or "was killed by signal 11 (Segmentation fault)", once it has ended.
    std::string describeEnd() const;

private:
    struct Pipe
    {
        Pipe();
        Pipe(const Pipe &) = delete;
        Pipe &operator=(const Pipe &) = delete;
        ~Pipe();

        int reader = -1;
        int writer = -1;
    };

    bool moveBytes(int milliseconds);

    Pipe m_inputPipe;
    Pipe m_outputPipe;
    Pipe m_errorPipe;
    int m_id = -1;
    std::string m_unsent;
    std::string m_output;
    std::string m_errors;
    std::size_t m_searched = 0; ///< How much of the output is known to hold no line end.
    std::optional<int> m_status;
};

} // namespace latentlens
