#pragma once

#include "core/base/WriteGuard.h"
#include "core/study/Layout.h"
#include "core/study/StudyDiagnosis.h"
#include "widgets/state/ImageStore.h"
#include "widgets/state/Marks.h"
#include "widgets/state/SampleList.h"
#include "widgets/state/Selection.h"

#include <QTimer>

namespace latentlens {

/// The open project as the window sees it. It follows the project on disk, whoever writes there, and does all
/// reading and computing in the background.
class Workspace : public QObject
{
    Q_OBJECT

public:
    Workspace();
    ~Workspace() override;

    void open(const std::filesystem::path &folder);
    void close();
    /// Queues the verb analyze, and opens its project.
    void analyze(const Arguments &arguments);
    /// Queues any other verb. While no project is open, the one that it names opens when it is done.
    void run(const Analysis &analysis, const Arguments &arguments);
    /// The open project and the device and threads in use, for any verb to start from.
    Arguments commonArguments() const;
    /// The project with the settings of its scores, for a further analyze to start from.
    Arguments projectArguments() const;
    /// What was asked of the last new project if it came to nothing, so that it need not be typed again.
    Arguments failedImport() const { return m_failedImport; }
    /// Analyses the project again with a finding's fix.
    void applyFix(const std::map<std::string, std::string> &fix);
    /// Runs the last import again, with the fix that its error offered.
    void retryImport(const std::map<std::string, std::string> &fix);
    /// Computes a costly score for each sample, unless it is there.
    void requestScore(const std::string &name);

    const std::filesystem::path &folder() const { return m_folder; }
    std::shared_ptr<Project> project() const { return m_project; }
    DeviceChoice device() const { return m_device; }
    /// Null until there is something to show.
    SnapshotPointer snapshot() const { return m_snapshot; }

    /// Null exactly when the snapshot is. The old layout stays until the new one is ready.
    std::shared_ptr<const Layout> layout() const { return m_layout; }
    LayoutRequest wantedLayout() const { return m_wantedLayout; }
    void setLayout(const LayoutRequest &request);

    /// Null until it is made. After a change of labels, the last one stays until the next is ready.
    std::shared_ptr<const Diagnosis> diagnosis() const { return m_diagnosis; }
    bool isDiagnosing() const { return m_diagnoser.isBusy(); }
    /// Merely opening a project must not load its model.
    void diagnose(bool mayLoadModel = false);
    /// It is written in the background, and joins the tags' undo history.
    void relabel(std::span<const int> points, int classIndex);

    Marks &marks() { return m_marks; }
    Selection &selection() { return m_selection; }
    ImageStore &images() { return m_images; }
    SampleList &list() { return m_list; }

    /// For what the user starts.
    JobChannel &jobs() { return m_jobs; }
    /// The queue whose progress to show, or null.
    JobChannel *busyChannel();
    bool isIdle();

signals:
    void folderChanged();
    /// Also stands for a change of the layout, the filter, the selection and the diagnosis.
    void snapshotChanged();
    void layoutChanged();
    void diagnosisChanged();
    void busyChannelChanged();
    /// Of what run() queued. The job queue tells of its live figures and of its end.
    void finished(const QString &verb, const latentlens::ResultPointer &result);
    void failed(const latentlens::Error &error);
    /// A line for the status bar.
    void announced(const QString &message);

private:
    struct Update;
    class Relabelling;

    void reload(const std::shared_ptr<const LoadedStudy> &partial = nullptr);
    void install(const Update &update);
    void lookForChanges();
    void startLayout();

    std::filesystem::path m_folder;
    std::shared_ptr<Project> m_project;
    std::int64_t m_revision = 0;
    Arguments m_machine;
    Arguments m_failedImport;
    Arguments m_lastImport;
    std::optional<WriteGuard> m_guard;
    DeviceChoice m_device;
    SnapshotPointer m_snapshot;
    std::shared_ptr<const Layout> m_layout;
    LayoutRequest m_wantedLayout;
    std::shared_ptr<const Diagnosis> m_diagnosis;
    Marks m_marks;
    Selection m_selection;
    ImageStore m_images;
    SampleList m_list;
    QTimer m_watchTimer;
    JobChannel m_jobs;
    JobChannel m_loader;
    JobChannel m_layouter;
    JobChannel m_diagnoser;
    JobChannel m_watcher;
};

} // namespace latentlens
