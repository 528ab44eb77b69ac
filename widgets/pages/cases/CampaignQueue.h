#pragma once

#include "core/analyses/Parameter.h"

#include <QObject>

#include <deque>

namespace latentlens {

class Workspace;

/// Hands campaigns to the workspace one at a time, so that stopping one leaves the others waiting.
class CampaignQueue : public QObject
{
    Q_OBJECT

public:
    explicit CampaignQueue(Workspace &workspace);

    void add(const Arguments &arguments);
    void remove(const Arguments &arguments);
    const std::deque<Arguments> &waiting() const { return m_waiting; }
    bool isRunning() const;

signals:
    void aboutToStart(const latentlens::Arguments &arguments, bool hasWaited);
    void changed();

private:
    void startNext(bool hasWaited);

    Workspace &m_workspace;
    std::deque<Arguments> m_waiting;
};

} // namespace latentlens
