#pragma once

#include "widgets/pages/AnalysisDialog.h"
#include "widgets/state/JobChannel.h"

#include <QTimer>

class QStackedWidget;

namespace latentlens {

class EmptyState;
class ResultView;

/// The form of mutate, beside the jobs and the time that it would take. Nothing runs before that is known.
class SweepDialog : public AnalysisDialog
{
    Q_OBJECT

public:
    SweepDialog(const Arguments &start, QWidget *parent);

    bool isEstimating() const { return m_delay.isActive() || m_estimator.isBusy(); }

private:
    void awaitEstimate();
    void estimate();

    QStackedWidget *m_stack;
    EmptyState *m_waiting;
    ResultView *m_view;
    Banner *m_notice;
    QTimer m_delay;
    JobChannel m_estimator;
};

} // namespace latentlens
