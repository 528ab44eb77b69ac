#include "core/base/ChildProcess.h"

#include "core/base/Error.h"
#include "core/base/Timing.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

namespace latentlens {
namespace {

constexpr std::size_t keptErrors = 1 << 16;

void closeEnd(int &descriptor)
{
    if (descriptor >= 0)
        ::close(std::exchange(descriptor, -1));
}

void readSome(int &descriptor, std::string &text)
{
    std::array<char, 1 << 16> buffer;
    const ssize_t count = ::read(descriptor, buffer.data(), buffer.size());
    if (count > 0)
        text.append(buffer.data(), count);
    else if (count == 0 || errno != EINTR)
        closeEnd(descriptor);
}

/// Leaves it unreaped, so that its id cannot pass to another process before its group is killed.
std::optional<int> peekStatus(int id)
{
    siginfo_t info{};
    if (::waitid(P_PID, id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0)
        return std::nullopt;
    return info.si_code == CLD_EXITED ? info.si_status : -info.si_status;
}

} // namespace

ChildProcess::Pipe::Pipe()
{
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
        throw Error(Error::Kind::Limit, {}, fmt::format("No pipe can be opened: {}.", std::strerror(errno)),
                    "Raise the limit on open files.");
    reader = ends[0];
    writer = ends[1];
}

ChildProcess::Pipe::~Pipe()
{
    closeEnd(reader);
    closeEnd(writer);
}

ChildProcess::ChildProcess(const std::vector<std::string> &command)
{
    std::vector<char *> words(command.size() + 1);
    std::ranges::transform(command, words.begin(),
                           [](const std::string &word) { return const_cast<char *>(word.c_str()); });
    const std::string &program = command.at(0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, m_inputPipe.reader, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, m_outputPipe.writer, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, m_errorPipe.writer, STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const int failure = ::posix_spawnp(&m_id, program.c_str(), &actions, &attributes, words.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0)
        throw Error(Error::Kind::Input, program,
                    fmt::format("The program cannot be started: {}.", std::strerror(failure)),
                    "Check that it is installed and on PATH.");
    // The input's reading end stays open here too, so that writing to a dead program raises no SIGPIPE.
    closeEnd(m_outputPipe.writer);
    closeEnd(m_errorPipe.writer);
    ::fcntl(m_inputPipe.writer, F_SETFL, O_NONBLOCK);
}

ChildProcess::~ChildProcess()
{
    ::kill(-m_id, SIGKILL);
    ::kill(m_id, SIGKILL); // It may have left its group.
    while (::waitpid(m_id, nullptr, 0) < 0 && errno == EINTR) {
    }
}

void ChildProcess::closeInput()
{
    m_unsent.clear();
    closeEnd(m_inputPipe.writer);
}

bool ChildProcess::moveBytes(int milliseconds)
{
    std::array<pollfd, 3> ends{{{m_unsent.empty() ? -1 : m_inputPipe.writer, POLLOUT, 0},
                                {m_outputPipe.reader, POLLIN, 0},
                                {m_errorPipe.reader, POLLIN, 0}}};
    if (::poll(ends.data(), ends.size(), milliseconds) <= 0)
        return false;
    if (ends[0].revents != 0)
        m_unsent.erase(0, std::max<ssize_t>(0, ::write(ends[0].fd, m_unsent.data(), m_unsent.size())));
    if (ends[1].revents != 0)
        readSome(m_outputPipe.reader, m_output);
    if (ends[2].revents != 0)
        readSome(m_errorPipe.reader, m_errors);
    if (m_errors.size() > keptErrors)
        m_errors.erase(0, m_errors.size() - keptErrors);
    return true;
}

void ChildProcess::exchange(double seconds)
{
    constexpr double longestNap = 0.01; // Its end wakes no poll.
    const Stopwatch clock;
    do {
        if (m_status || moveBytes(int(1000 * std::clamp(seconds - clock.seconds(), 0.0, longestNap))))
            return;
        const std::optional<int> status = peekStatus(m_id);
        if (status && moveBytes(0))
            return;
        m_status = status;
    } while (clock.seconds() < seconds);
}

int ChildProcess::wait(Progress &progress)
{
    while (!m_status) {
        progress.checkpoint();
        exchange(0.1);
    }
    return *m_status;
}

std::optional<std::string> ChildProcess::takeLine()
{
    const std::size_t end = m_output.find('\n', m_searched);
    if (end == std::string::npos) {
        m_searched = m_output.size();
        return std::nullopt;
    }
    std::string line = m_output.substr(0, end > 0 && m_output[end - 1] == '\r' ? end - 1 : end);
    m_output.erase(0, end + 1);
    m_searched = 0;
    return line;
}

std::string ChildProcess::describeEnd() const
{
    const int status = m_status.value();
    return status >= 0 ? fmt::format("exited with status {}", status)
                       : fmt::format("was killed by signal {} ({})", -status, ::strsignal(-status));
}

} // namespace latentlens
