#include "plugins/steering/Parts.h"
#include "widgets/charts/PlotView.h"
#include "widgets/common/Controls.h"
#include "widgets/common/Theme.h"
#include "widgets/pages/AnalysisPage.h"
#include "widgets/pages/PluginPage.h"
#include "widgets/pages/ResultView.h"
#include "widgets/state/Strings.h"

#include <QComboBox>
#include <QPushButton>

namespace latentlens::steering {
namespace {

/// Shows one group size at a time, and leads from a bar to its group's frames.
class SteeringPage : public AnalysisPage
{
public:
    SteeringPage(Workspace &workspace, const Analysis &analysis)
        : AnalysisPage(workspace, analysis)
        , m_bar(new Panel)
        , m_views(new QComboBox)
        , m_hint(new ElidedLabel("muted"))
        , m_allGroups(new QPushButton(tr("Show all groups")))
        , m_rerun(new QPushButton)
    {
        m_views->setObjectName("steeringView");
        m_views->setAccessibleName(tr("What to show"));
        m_views->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        m_allGroups->setObjectName("allGroups");
        m_rerun->setObjectName("useSuggestedThreshold");
        QHBoxLayout *line = row({m_views, m_hint, m_allGroups, m_rerun}, Theme::grid);
        line->setStretch(1, 1);
        m_bar->column()->addLayout(line);
        m_bar->hide();
        static_cast<QBoxLayout *>(layout())->insertWidget(1, m_bar);

        connect(this, &AnalysisPage::resultChanged, this, &SteeringPage::takeResult);
        connect(m_views, &QComboBox::activated, this, [this] { showGroup({}); });
        connect(m_allGroups, &QPushButton::clicked, this, [this] { showGroup({}); });
        connect(m_rerun, &QPushButton::clicked, this, &SteeringPage::rerun);
        // Queued, since showing a group changes the chart that is handling the click.
        connect(&resultView(), &ResultView::plotClicked, this, &SteeringPage::followBar,
                Qt::QueuedConnection);
    }

protected:
    /// takeResult() fills the view.
    Result partToShow(const Result &) const override { return {}; }

private:
    void takeResult()
    {
        m_parts = result() ? Parts(*result()) : Parts();
        m_views->clear();
        for (const std::string &title : m_parts.titles())
            m_views->addItem(qs(title));
        m_views->setCurrentIndex(m_parts.isSaturated() ? m_parts.sweepView() : 0);
        m_bar->setVisible(m_views->count() > 0);
        showGroup({});
    }

    void showGroup(const std::string &group)
    {
        m_group = group;
        m_shown = m_parts.view(m_views->currentIndex(), group);
        resultView().setResult(m_shown);
        for (int plot = 0; plot < std::ssize(m_shown.plots); ++plot) {
            const std::span<const std::string> groups = groupsOfBars(plot);
            const auto bar = std::ranges::find(groups, group);
            resultView().plotView(plot).setHighlighted(0,
                                                       bar == groups.end() ? -1 : int(bar - groups.begin()));
        }
        const bool showsSweep = m_views->currentIndex() == m_parts.sweepView();
        const std::optional<double> better = m_parts.betterThreshold();
        m_hint->setFullText(hint(showsSweep));
        m_allGroups->setVisible(!group.empty());
        m_rerun->setVisible(better && (showsSweep || m_parts.isSaturated()));
        m_rerun->setText(tr("Run again at %1").arg(better.value_or(0)));
    }

    QString hint(bool showsSweep) const
    {
        if (m_parts.isSaturated())
            return tr("At this threshold too few neurons are left to wake, so INC cannot rank the changes.");
        if (showsSweep)
            return tr("A higher threshold leaves more neurons for the changes to wake.");
        return tr("Groups that share a letter cannot be told apart. Click a bar for its group's points and "
                  "frames.");
    }

    std::span<const std::string> groupsOfBars(int plot) const
    {
        if (plot >= std::ssize(m_shown.plots) || m_shown.plots[plot].kind != Plot::Kind::Bars ||
            m_shown.plots[plot].series.empty())
            return {};
        return m_shown.plots[plot].series.front().notes;
    }

    void followBar(int plot, int /*series*/, int bar)
    {
        if (const std::span<const std::string> groups = groupsOfBars(plot);
            bar >= 0 && bar < std::ssize(groups))
            showGroup(groups[bar] == m_group ? std::string() : groups[bar]);
    }

    void rerun()
    {
        Arguments arguments = startArguments();
        arguments.set("threshold", QString::number(m_parts.betterThreshold().value_or(0)).toStdString());
        // The arguments may come with a project from elsewhere, and only the dialog shows what would be
        // written.
        arguments.remove("rows");
        start(arguments);
    }

    Panel *m_bar;
    QComboBox *m_views;
    ElidedLabel *m_hint;
    QPushButton *m_allGroups;
    QPushButton *m_rerun;
    Parts m_parts;
    Result m_shown;
    std::string m_group;
};

} // namespace
} // namespace latentlens::steering

LATENTLENS_PANEL(latentlens::steering::SteeringPage)
