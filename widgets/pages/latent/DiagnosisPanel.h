#pragma once

#include "widgets/common/Controls.h"

class QComboBox;
class QListWidget;
class QPushButton;
class QStackedWidget;

namespace latentlens {

class EmptyState;
class Workspace;

/// What stands out in the set in focus: a sentence for each class, and the images behind the chosen one's.
class DiagnosisPanel : public Panel
{
    Q_OBJECT

public:
    explicit DiagnosisPanel(Workspace &workspace);

signals:
    void setRequested();

private:
    enum Evidence { Errors, Rival, LabelErrors, Leaks, EvidenceCount };

    void showDiagnosis();
    void showFocus();
    void showEvidence(Evidence evidence);

    Workspace &m_workspace;
    QComboBox *m_set;
    QListWidget *m_list;
    EmptyState *m_empty;
    QStackedWidget *m_stack;
    QWidget *m_evidence;
    ElidedLabel *m_figures;
    std::array<QPushButton *, EvidenceCount> m_buttons{};
    std::shared_ptr<const void> m_shown;
};

} // namespace latentlens
