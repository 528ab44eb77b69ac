#pragma once

#include <QWidget>

class QLabel;
class QPushButton;

namespace latentlens {

/// Stands in for a panel's content: says what will be here, with one button for the next step.
class EmptyState : public QWidget
{
    Q_OBJECT

public:
    EmptyState();

    /// Without a step there is no button.
    void setMessage(const QString &text, const QString &step = {});

signals:
    void stepRequested();

private:
    QLabel *m_text;
    QPushButton *m_button;
};

} // namespace latentlens
