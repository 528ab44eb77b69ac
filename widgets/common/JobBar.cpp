#include "widgets/common/JobBar.h"

#include "core/base/Text.h"
#include "widgets/common/Controls.h"
#include "widgets/common/Theme.h"
#include "widgets/state/JobChannel.h"
#include "widgets/state/Strings.h"

#include <QProgressBar>
#include <QPushButton>
#include <QTimer>

namespace latentlens {

JobBar::JobBar(std::function<JobChannel *()> busyChannel, bool withButtons)
    : m_busyQueue(std::move(busyChannel))
    , m_content(new QWidget)
    , m_stage(plainLabel())
    , m_bar(new QProgressBar)
    , m_figures(plainLabel({}, "muted"))
    , m_pause(new QPushButton)
{
    auto *cancel = new QPushButton(tr("Cancel"));
    cancel->setObjectName("cancelJob");
    m_pause->setObjectName("pauseJob");
    m_stage->setMaximumWidth(360);
    m_bar->setFixedWidth(160);
    m_bar->setTextVisible(false);
    // Room for the longest figures, so that the buttons do not move under the pointer.
    m_figures->setMinimumWidth(fontMetrics().horizontalAdvance("100%   59 min left"));
    m_content->setLayout(row({m_stage, m_bar, m_figures, m_pause, cancel, nullptr}, Theme::grid));
    for (QPushButton *button : {m_pause, cancel}) {
        button->setVisible(withButtons);
        button->setStyleSheet("padding: 1px 8px; min-height: 0");
    }
    QSizePolicy keepsRoom = m_content->sizePolicy();
    keepsRoom.setRetainSizeWhenHidden(true);
    m_content->setSizePolicy(keepsRoom);
    setLayout(row({m_content}));

    connect(cancel, &QPushButton::clicked, this, [this] {
        if (JobChannel *queue = m_busyQueue())
            queue->cancel();
    });
    connect(m_pause, &QPushButton::clicked, this, [this] {
        if (JobChannel *queue = m_busyQueue())
            queue->setPaused(!queue->isPaused());
        refresh();
    });
    auto *timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, &JobBar::refresh);
    timer->start(100);
    refresh();
}

void JobBar::refresh()
{
    const JobChannel *queue = m_busyQueue();
    m_content->setVisible(queue != nullptr);
    if (!queue)
        return;
    const JobChannel::Status status = queue->status();
    const int percent = status.total > 0 ? int(100 * status.done / status.total) : 0;
    m_stage->setText(status.stage);
    m_bar->setRange(0, status.total > 0 ? 100 : 0);
    m_bar->setValue(percent);
    m_pause->setText(queue->isPaused() ? tr("Resume") : tr("Pause"));
    if (status.total > 0)
        m_figures->setText(
            QString("%1%   %2").arg(percent).arg(queue->isPaused() ? tr("paused") : status.timeLeft));
    else
        m_figures->setText(status.done > 0 ? qs(grouped(status.done)) : QString());
}

} // namespace latentlens
