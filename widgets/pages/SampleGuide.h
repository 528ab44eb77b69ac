#pragma once

#include "widgets/common/Controls.h"
#include "widgets/state/JobChannel.h"

class QPushButton;

namespace latentlens {

class Workspace;

/// Leads through analysing, fuzzing and mutating the sample, one click for each. What is done is read from
/// the project. It is hidden for any other project, and for a sample that was finished before.
class SampleGuide : public Panel
{
    Q_OBJECT

public:
    explicit SampleGuide(Workspace &workspace);

signals:
    /// By the name that --page takes.
    void pageRequested(const QString &name);

private:
    void readProgress();
    void takeStep(int step);
    void refresh();

    Workspace &m_workspace;
    ElidedLabel *m_text;
    QList<QPushButton *> m_buttons;
    std::vector<bool> m_done; ///< Empty until the sample has been read.
    bool m_isDismissed = false;
    JobChannel m_reader;
};

} // namespace latentlens
