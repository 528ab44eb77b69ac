#pragma once

#include "widgets/pages/AnalysisDialog.h"
#include "widgets/state/JobChannel.h"

class QLabel;
class QPlainTextEdit;

namespace latentlens {

class Workspace;

/// The form of check, beside the text of its rules file. A file that does not exist starts as a draft.
class GateDialog : public AnalysisDialog
{
    Q_OBJECT

public:
    GateDialog(Workspace &workspace, const Arguments &start, QWidget *parent);

    void accept() override;
    void reject() override;

private:
    void followFile();
    void load(bool asDraft);
    void validate();

    Workspace &m_workspace;
    QPlainTextEdit *m_editor;
    QLabel *m_state;
    Banner *m_problem;
    std::filesystem::path m_file;
    QString m_loadedText;
    JobChannel m_reader;
};

} // namespace latentlens
