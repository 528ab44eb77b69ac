#include "core/analyses/sweep/Worker.h"
#include "core/base/Error.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>

/// Makes one mutant for the verb mutate, on this machine or on a cluster's node.
int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3 || *argv[1] == '-') {
        std::fputs("latentlens mutate starts this program, as: latentlens-worker JOB_FOLDER [PARENT_ID]\n",
                   stderr);
        return 2;
    }
    // A local worker does not outlive a submitter that is killed.
    if (argc == 3 && (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || std::to_string(::getppid()) != argv[2]))
        return 2;
    std::array<char, 256> host{};
    ::gethostname(host.data(), host.size() - 1);
    std::printf("Process %d on %s\n", ::getpid(), host.data());
    std::fflush(stdout);
    try {
        latentlens::mutation::runJob(argv[1]);
    } catch (...) {
        std::fprintf(stderr, "%s\n", latentlens::currentError().what());
        return 2;
    }
    // All is synced, and LibTorch takes a while to tidy up.
    ::_exit(0);
}
