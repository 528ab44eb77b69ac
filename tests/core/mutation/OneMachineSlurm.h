#pragma once

#include "tests/support/TestSupport.h"

#include <QProcess>

#include <list>

namespace latentlens::test {

/// A real Slurm of one node with two cores, on the loopback address, with its own key, ports and folders.
/// It sets SLURM_CONF, so that this process and its children reach no other.
class OneMachineSlurm
{
public:
    static bool isInstalled();

    OneMachineSlurm();
    OneMachineSlurm(const OneMachineSlurm &) = delete;
    OneMachineSlurm &operator=(const OneMachineSlurm &) = delete;
    ~OneMachineSlurm();

    bool isReady() const;
    std::string logs() const;
    /// One line for each task in these states, in squeue's format.
    std::vector<std::string> queue(const std::string &states, const std::string &format = "%i") const;

private:
    void startDaemon(const QString &name, const QStringList &arguments);

    ScratchFolder m_folder;
    std::list<QProcess> m_daemons;
};

} // namespace latentlens::test
