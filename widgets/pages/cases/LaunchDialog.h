#pragma once

#include "core/base/Matrix.h"
#include "widgets/pages/AnalysisDialog.h"
#include "widgets/state/JobChannel.h"

class QLabel;

namespace latentlens {

class SeedChooser;
class TransformationChooser;
class Workspace;

/// The form of fuzz, with the seeds and the transformations shown rather than typed.
class LaunchDialog : public AnalysisDialog
{
    Q_OBJECT

public:
    LaunchDialog(Workspace &workspace, const Arguments &start, QWidget *parent);

    Arguments arguments() const override;
    /// Saves the selection that the arguments name, if there is one, and then calls back.
    void saveSeeds(const std::function<void()> &then) const;
    bool isPreviewing() const;

private:
    void check();
    void followScene();
    void showLikelyTime();

    Workspace &m_workspace;
    SeedChooser *m_seeds;
    TransformationChooser *m_transformations;
    QLabel *m_time;
    std::string m_scene;
    double m_callsPerSecond = undefined;
    JobChannel m_timer;
};

} // namespace latentlens
