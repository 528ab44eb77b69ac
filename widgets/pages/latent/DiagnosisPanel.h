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
    void showDiagnosis();
    void showFocus();
    std::vector<int> rowsOf(std::size_t kind) const;
    void showEvidence(std::size_t kind);

    Workspace &m_workspace;
    QComboBox *m_set;
    QListWidget *m_list;
    EmptyState *m_empty;
    QStackedWidget *m_stack;
    QWidget *m_evidence;
    ElidedLabel *m_figures;
    std::vector<QPushButton *> m_buttons; ///< One for each detector.
    std::shared_ptr<const void> m_shown;
};

} // namespace latentlens
