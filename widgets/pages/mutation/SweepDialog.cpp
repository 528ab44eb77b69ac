#include "widgets/pages/mutation/SweepDialog.h"

#include "widgets/common/Banner.h"
#include "widgets/common/EmptyState.h"
#include "widgets/common/ParameterForm.h"
#include "widgets/pages/ResultView.h"

#include <QPushButton>
#include <QStackedWidget>

namespace latentlens {
namespace {

constexpr int typingPause = 500;

Parameters sweepParameters()
{
    Parameters parameters = findAnalysis("mutate").parameters();
    std::erase_if(parameters, [](const Parameter &parameter) {
        return QStringList{"project", "example", "estimate", "list", "resume"}.contains(
            parameter.name.c_str());
    });
    return parameters;
}

} // namespace

SweepDialog::SweepDialog(const Arguments &start, QWidget *parent)
    : AnalysisDialog(findAnalysis("mutate"), sweepParameters(), start, parent)
    , m_stack(new QStackedWidget)
    , m_waiting(new EmptyState)
    , m_view(new ResultView)
    , m_refusal(new Banner(false))
{
    form().setSuggestions("operators", {{"weights", tr("changed weights, in seconds")},
                                        {"short", tr("six trained mutants")},
                                        {"paper", tr("the paper's 15 faults, all trained")}});
    m_view->setObjectName("estimate");
    m_refusal->setObjectName("refusal");
    auto *waiting = new Panel;
    waiting->column()->addWidget(m_refusal);
    waiting->column()->addWidget(m_waiting, 1);
    m_stack->addWidget(waiting);
    m_stack->addWidget(m_view);
    addBesideForm(m_stack);
    resize(1100, 560);

    m_delay.setSingleShot(true);
    connect(&m_delay, &QTimer::timeout, this, &SweepDialog::estimate);
    connect(&form(), &ParameterForm::changed, this, &SweepDialog::awaitEstimate);
    connect(&m_estimator, &JobQueue::failed, this, [this](const Error &error) {
        m_refusal->showError(error);
        m_waiting->setMessage(tr("The jobs and their time will show here."));
    });
    awaitEstimate();
    m_delay.start(0);
}

void SweepDialog::awaitEstimate()
{
    m_estimator.abandon();
    runButton().setEnabled(false);
    m_refusal->hide();
    m_waiting->setMessage(tr("Estimating the time…"));
    m_stack->setCurrentIndex(0);
    m_delay.start(typingPause);
}

void SweepDialog::estimate()
{
    Arguments asked = arguments();
    asked.set("estimate", "true");
    m_estimator.replace({}, [this, asked](Context &context) {
        return [this, result = findAnalysis("mutate").run(asked, context)] {
            m_stack->setCurrentWidget(m_view);
            m_view->setResult(result);
            runButton().setEnabled(true);
        };
    });
}

} // namespace latentlens
