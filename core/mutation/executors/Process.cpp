#include "core/mutation/executors/Process.h"

#include "core/base/Files.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <memory>

namespace latentlens::mutation {
namespace {

class Capture
{
public:
    Capture()
    {
        if (!m_file)
            throw writeError(std::filesystem::temp_directory_path(), errno);
    }

    int descriptor() const { return ::fileno(m_file.get()); }

    std::string text() const
    {
        std::string all(std::max<off_t>(::lseek(descriptor(), 0, SEEK_END), 0), '\0');
        all.resize(std::max<ssize_t>(::pread(descriptor(), all.data(), all.size(), 0), 0));
        return all;
    }

private:
    std::unique_ptr<std::FILE, int (*)(std::FILE *)> m_file{std::tmpfile(), std::fclose};
};

} // namespace

Process::Process(const std::vector<std::string> &words, int output, int errors,
                 const std::vector<std::string> &withheldPrefixes)
{
    std::vector<char *> arguments;
    arguments.reserve(words.size() + 1);
    for (const std::string &word : words)
        arguments.push_back(const_cast<char *>(word.c_str()));
    arguments.push_back(nullptr);
    std::vector<char *> variables;
    for (char **variable = environ; *variable; ++variable) {
        const std::string_view text = *variable;
        if (std::ranges::none_of(withheldPrefixes, [&](const std::string &prefix) { return text.starts_with(prefix); }))
            variables.push_back(*variable);
    }
    variables.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const int failure = ::posix_spawnp(&m_id, arguments[0], &actions, &attributes, arguments.data(), variables.data());
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&actions);
    if (failure != 0)
        throw Error(Error::Kind::Usage, words[0], fmt::format("This program cannot be started: {}.", std::strerror(failure)),
                    words[0].contains('/') ? "Build it with packaging/run.sh."
                                           : "Run this on a machine that has it on PATH, such as the cluster's login node.");
}

Process::~Process()
{
    if (!hasEnded()) {
        ::kill(m_id, SIGKILL);
        wait();
    }
}

bool Process::hasEnded()
{
    if (int status = 0; !m_status && ::waitpid(m_id, &status, WNOHANG) != 0)
        m_status = status;
    return m_status.has_value();
}

void Process::wait()
{
    while (!m_status) {
        if (int status = 0; ::waitpid(m_id, &status, 0) >= 0 || errno != EINTR)
            m_status = status;
    }
}

std::string Process::ending() const
{
    const int status = m_status.value_or(0);
    return WIFSIGNALED(status) ? fmt::format("signal {} ({})", WTERMSIG(status), ::strsignal(WTERMSIG(status)))
                               : fmt::format("exit status {}", WEXITSTATUS(status));
}

Printed runToEnd(const std::vector<std::string> &words, const std::vector<std::string> &withheldPrefixes)
{
    const Capture output;
    const Capture errors;
    Process process(words, output.descriptor(), errors.descriptor(), withheldPrefixes);
    process.wait();
    return {process.hasSucceeded(), output.text(), errors.text()};
}

} // namespace latentlens::mutation
