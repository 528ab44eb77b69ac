#pragma once

#include <QWidget>

class QComboBox;
class QLabel;
class QListWidget;
class QPushButton;
class QStackedWidget;

namespace latentlens {

struct Diagnosis;
class EmptyState;
class Workspace;

/// The verdict on the set in focus, over the project's ranked problems with their first images.
class ProblemList : public QWidget
{
    Q_OBJECT

public:
    explicit ProblemList(Workspace &workspace);

signals:
    void setRequested();

private:
    void showVerdict();
    void showProblems();
    void showChosen();

    Workspace &m_workspace;
    QComboBox *m_set;
    QLabel *m_verdict;
    QLabel *m_caveats;
    QPushButton *m_extract;
    QPushButton *m_unfamiliar;
    QListWidget *m_list;
    EmptyState *m_empty;
    QStackedWidget *m_stack;
    std::shared_ptr<const Diagnosis> m_shown;
};

} // namespace latentlens
