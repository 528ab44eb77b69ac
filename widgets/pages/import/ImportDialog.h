#pragma once

#include "core/store/Study.h"
#include "widgets/pages/AnalysisDialog.h"
#include "widgets/pages/import/ImportCheck.h"
#include "widgets/state/JobChannel.h"

#include <QTimer>

class QMimeData;

namespace latentlens {

class ImportPreview;

/// Chooses a model and data. After each change it makes the trial run in the background and shows the
/// findings.
class ImportDialog : public AnalysisDialog
{
    Q_OBJECT

public:
    /// For a new project, or with a study to change the project that the start values name.
    ImportDialog(const Arguments &start, const Study &study, QWidget *parent);

    /// Puts each path into the field that it belongs in.
    void takePaths(const QStringList &paths);
    Arguments arguments() const override;
    bool isChecking() const { return m_delay.isActive() || m_checker.isBusy(); }

protected:
    void dragEnterEvent(QDragEnterEvent *event) override;
    void dropEvent(QDropEvent *event) override;

private:
    void formChanged();
    void check();
    void showCheck(const ImportCheck &check);

    Study m_study;
    std::string m_projectFolder;
    ImportPreview *m_preview;
    std::string m_suggestedFolder;
    Arguments m_checked;
    bool m_hasChecked = false;
    QTimer m_delay;
    Listings m_listings; ///< Used on the checker's thread alone.
    JobChannel m_checker;
};

QStringList localPaths(const QMimeData &data);

} // namespace latentlens
