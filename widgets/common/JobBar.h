#pragma once

#include <QWidget>

#include <functional>

class QLabel;
class QProgressBar;
class QPushButton;

namespace latentlens {

class JobChannel;

/// The stage, progress and time left of whichever queue is at work, with Pause and Cancel. Empty while none
/// is.
class JobBar : public QWidget
{
    Q_OBJECT

public:
    JobBar(std::function<JobChannel *()> busyChannel, bool withButtons);

private:
    void refresh();

    std::function<JobChannel *()> m_busyQueue;
    QWidget *m_content;
    QLabel *m_stage;
    QProgressBar *m_bar;
    QLabel *m_figures;
    QPushButton *m_pause;
};

} // namespace latentlens
